package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const (
	peerPackage = "changedetection.io==0.60.10"
	// priceMode is the peer's setting for a price watch that is checked as often as the peer allows.
	priceMode = `{"processor": "restock_diff", "time_between_check_use_default": false, ` +
		`"time_between_check": {"seconds": 3}}`
)

func installPeer(ctx context.Context, venv string) error {
	for _, args := range [][]string{
		{"python3", "-m", "venv", venv},
		{filepath.Join(venv, "bin", "pip"), "install", "--quiet", peerPackage},
	} {
		command := exec.CommandContext(ctx, args[0], args[1:]...) //nolint:gosec // The commands above.
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("installing %s: %w: %s", peerPackage, err, out)
		}
	}
	return nil
}

type changedetection struct {
	venv    string
	workers int
}

func (c changedetection) command(ctx context.Context, s setup) (*exec.Cmd, error) {
	args := []string{"-d", s.dir, "-h", s.address.IP.String(), "-p", strconv.Itoa(s.address.Port), "-l", "ERROR"}
	// Naming links also keeps it from adding its default watches.
	for i, link := range s.links {
		args = append(args, "-u", link, "-u"+strconv.Itoa(i), priceMode)
	}
	program := filepath.Join(c.venv, "bin", "changedetection.io")
	command := exec.CommandContext(ctx, program, args...) //nolint:gosec // The user's own environment.
	command.Env = []string{
		"HOME=" + s.dir,
		"DISABLE_VERSION_CHECK=true",
		"LLM_FEATURES_DISABLED=true",
		"ALLOW_IANA_RESTRICTED_ADDRESSES=true",
		"FETCH_WORKERS=" + strconv.Itoa(c.workers),
	}
	return command, nil
}

func (changedetection) watch(context.Context, []string) error { return nil }

func (changedetection) prices(_ context.Context, dir string) (map[string]string, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*", "watch.json"))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s saved no watches", peerPackage)
	}
	prices := map[string]string{}
	for _, file := range files {
		var watch struct {
			URL     string
			Restock struct{ Price json.Number }
		}
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &watch)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		prices[watch.URL] = watch.Restock.Price.String()
	}
	return prices, nil
}
