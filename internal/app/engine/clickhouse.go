package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/template"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	clickHouseConfigFile = "config.xml"
	clickHouseUsersFile  = "users.xml"
	clickHouseStartFile  = "start.sql"
)

// clickHouseStart turns `clickhouse local` into a server: it opens the ports
// and then runs a query that never ends.
const clickHouseStart = `CREATE DATABASE IF NOT EXISTS "%s";
SYSTEM START LISTEN TCP;
SYSTEM START LISTEN HTTP;
SELECT count() FROM system.numbers WHERE sleepEachRow(1) SETTINGS max_block_size = 1, interactive_delay = 10000000;
`

// `clickhouse local` lets any user read any file with the scalar function file(), whatever their
// grants. A user-defined function of the same name hides it. SQL refuses to create such a
// function, so its definition is written straight to disk.
const (
	fileFunctionPath = "data/user_defined/function_file.sql"
	fileFunction     = "CREATE FUNCTION file AS path -> throwIf(1, 'file() is turned off')\n"
)

var (
	//go:embed clickhouse_config.xml
	clickHouseConfig string
	//go:embed clickhouse_users.xml
	clickHouseUsers string
)

// clickHouseSettings fills the two XML templates.
type clickHouseSettings struct {
	Port, HTTPPort           int
	Database                 string
	AppDigest, AnalystDigest string
	UsersFile                string
}

func embedClickHouse(cfg *config.ClickHouse, id identity, progress io.Writer) server {
	address := loopback(id.ClickHouse.Port)
	client := config.ClickHouse{
		Addresses:       []string{address},
		HTTPAddress:     loopback(id.ClickHouseHTTP),
		Database:        cfg.Database,
		Username:        "app",
		Password:        config.Secret(id.ClickHouse.Password),
		AnalystUsername: "analyst",
		AnalystPassword: config.Secret(id.AnalystPassword),
	}
	*cfg = client
	return server{
		name: ClickHouse,
		endpoints: []Endpoint{
			{Name: "ClickHouse", Address: address},
			{Name: "ClickHouse HTTP", Address: client.HTTPAddress},
		},
		ping:         func(ctx context.Context) error { return connect.PingClickHouse(ctx, client) },
		verifyWrites: func(ctx context.Context, dir string) error { return verifyWrites(ctx, client, dir) },
		prepare: func(ctx context.Context, dir string) ([]string, error) {
			if err := FetchClickHouse(ctx, progress); err != nil {
				return nil, err
			}
			settings := clickHouseSettings{
				Port:          id.ClickHouse.Port,
				HTTPPort:      id.ClickHouseHTTP,
				Database:      client.Database,
				AppDigest:     digest(client.Password),
				AnalystDigest: digest(client.AnalystPassword),
				UsersFile:     filepath.Join(dir, clickHouseUsersFile),
			}
			if err := settings.write(dir); err != nil {
				return nil, err
			}
			return selfCommand(ClickHouse, dir)
		},
	}
}

func (s clickHouseSettings) write(dir string) error {
	templates := map[string]string{clickHouseConfigFile: clickHouseConfig, clickHouseUsersFile: clickHouseUsers}
	for name, source := range templates {
		var text bytes.Buffer
		if err := template.Must(template.New(name).Parse(source)).Execute(&text, s); err != nil {
			return err
		}
		if err := writePrivate(filepath.Join(dir, name), text.Bytes()); err != nil {
			return err
		}
	}
	function := filepath.Join(dir, fileFunctionPath)
	if err := os.MkdirAll(filepath.Dir(function), 0o700); err != nil {
		return err
	}
	if err := writePrivate(function, []byte(fileFunction)); err != nil {
		return err
	}
	return writePrivate(filepath.Join(dir, clickHouseStartFile), fmt.Appendf(nil, clickHouseStart, s.Database))
}

func digest(password config.Secret) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(password.Reveal())))
}
