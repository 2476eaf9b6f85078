package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// identity holds a data folder's name, ports and passwords, which are chosen once and kept in identityFile.
type identity struct {
	Instance        string `json:"instance"`
	Redis           login  `json:"redis"`
	Broker          login  `json:"broker"`
	ClickHouse      login  `json:"clickhouse"`
	ClickHouseHTTP  int    `json:"clickhouse_http_port"`
	AnalystPassword string `json:"clickhouse_analyst_password"`
}

type login struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
}

// portsOf returns the fields that hold an engine's ports, with the main port first.
func (id *identity) portsOf(name Name) []*int {
	switch name {
	case Redis:
		return []*int{&id.Redis.Port}
	case Broker:
		return []*int{&id.Broker.Port}
	default:
		return []*int{&id.ClickHouse.Port, &id.ClickHouseHTTP}
	}
}

// identity reads the folder's identity, or makes one. No engine's data depends on it, so a damaged one is replaced.
func (f folder) identity(repairs *repairLog) (identity, error) {
	path := f.path(identityFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.newIdentity()
	}
	if err != nil {
		return identity{}, err
	}
	var id identity
	if json.Unmarshal(text, &id) == nil {
		return id, nil
	}
	copyDir, err := f.setAside(identityFile, path)
	if err != nil {
		return id, err
	}
	what := identityFile + " was damaged, so the engines have new ports and passwords."
	repairs.add(Repair{What: what, Copy: copyDir})
	return f.newIdentity()
}

func (f folder) newIdentity() (identity, error) {
	const portCount = 4
	const instanceLength = 12
	ports, err := FreePorts(portCount)
	if err != nil {
		return identity{}, err
	}
	id := identity{
		Instance:        strings.ToLower(rand.Text()[:instanceLength]),
		Redis:           login{Port: ports[0], Password: rand.Text()},
		Broker:          login{Port: ports[1], Password: rand.Text()},
		ClickHouse:      login{Port: ports[2], Password: rand.Text()},
		ClickHouseHTTP:  ports[3],
		AnalystPassword: rand.Text(),
	}
	return id, writeJSON(f.path(identityFile), id)
}

// replaceTakenPorts moves an engine off the ports that another program listens on,
// such as the stack that this folder is a backup of.
func (e *Engines) replaceTakenPorts(ctx context.Context, id *identity, name Name) error {
	// The engine of a parent that was just killed may still be exiting.
	lock, err := e.folder.lockEngine(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, port := range id.portsOf(name) {
		if awaitFree(ctx, loopback(*port)) == nil {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		own := []int{id.Redis.Port, id.Broker.Port, id.ClickHouse.Port, id.ClickHouseHTTP}
		free, err := FreePorts(len(own) + 1)
		if err != nil {
			return err
		}
		taken := *port
		*port = slices.DeleteFunc(free, func(candidate int) bool { return slices.Contains(own, candidate) })[0]
		if err := writeJSON(e.folder.path(identityFile), id); err != nil {
			return err
		}
		what := fmt.Sprintf("%s's port %d was taken, so it now listens on %d.", storages[name].title, taken, *port)
		e.repairs.add(Repair{Engine: name, What: what})
	}
	return nil
}
