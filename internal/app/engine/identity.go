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

// identity is what is chosen once for a data folder.
type identity struct {
	Instance       string `json:"instance"`
	Redis          login  `json:"redis"`
	Broker         login  `json:"broker"`
	ClickHouse     login  `json:"clickhouse"`
	ClickHouseHTTP int    `json:"clickhouse_http_port"`
	AnalystKey     string `json:"clickhouse_analyst_password"`
}

type login struct {
	Port int    `json:"port"`
	Key  string `json:"password"`
}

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
	repairs.add(Repair{What: identityFile + " was damaged, so the engines have new ports and passwords.", Copy: copyDir})
	return f.newIdentity()
}

func (f folder) newIdentity() (identity, error) {
	ports, err := FreePorts(4)
	if err != nil {
		return identity{}, err
	}
	id := identity{
		Instance:       strings.ToLower(rand.Text()[:12]),
		Redis:          login{Port: ports[0], Key: rand.Text()},
		Broker:         login{Port: ports[1], Key: rand.Text()},
		ClickHouse:     login{Port: ports[2], Key: rand.Text()},
		ClickHouseHTTP: ports[3],
		AnalystKey:     rand.Text(),
	}
	return id, writeJSON(f.path(identityFile), id)
}

// leaveTakenPorts moves an engine off the ports that another program listens on,
// such as the stack that this folder is a backup of.
func (e *Engines) leaveTakenPorts(ctx context.Context, id *identity, name Name) error {
	// The engine of a parent that was just killed may still be leaving.
	lock, err := e.folder.lockEngine(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, port := range id.portsOf(name) {
		if tryFor(ctx, releaseGrace, func() error { return checkFree(loopback(*port)) }) == nil {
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
