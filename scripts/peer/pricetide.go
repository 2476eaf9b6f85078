package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const fastPolling = `
fetch:   {allow_private: true}
polling: {start: 500ms, floor: 500ms, ceiling: 500ms}
`

// pricetide is `pricetide up`: every role, and the three engines.
type pricetide struct {
	program          string
	data, api, token string
	// items holds the id of each link's item.
	items map[string]string
}

type item struct {
	ID    string      `json:"item_id"`
	Price json.Number `json:"current_price"`
}

func (p *pricetide) command(ctx context.Context, s setup) (*exec.Cmd, error) {
	p.data = filepath.Join(s.dir, "data")
	p.api = "http://" + s.address.String()
	config := filepath.Join(s.dir, "config.yaml")
	if err := os.WriteFile(config, []byte(fastPolling), 0o600); err != nil {
		return nil, err
	}
	return p.subcommand(ctx, "up", "--listen", s.address.String(), "--config", config), nil
}

func (p *pricetide) subcommand(ctx context.Context, args ...string) *exec.Cmd {
	args = append(args, "--data", p.data)
	return exec.CommandContext(ctx, p.program, args...) //nolint:gosec // The user names the program.
}

func (p *pricetide) watch(ctx context.Context, links []string) error {
	if err := poll(ctx, func() bool {
		_, err := p.call(ctx, http.MethodGet, "/readyz", "")
		return err == nil
	}); err != nil {
		return err
	}
	token, err := p.subcommand(ctx, "user", "add", "bench", "--admin").Output()
	if err != nil {
		return fmt.Errorf("adding a user: %w", err)
	}
	p.token = strings.TrimSpace(string(token))
	p.items = map[string]string{}
	for _, link := range links {
		watched, err := p.item(ctx, http.MethodPost, "/v1/watches", fmt.Sprintf(`{"url": %q}`, link))
		if err != nil {
			return err
		}
		p.items[link] = watched.ID
	}
	return nil
}

func (p *pricetide) prices(ctx context.Context, _ string) (map[string]string, error) {
	prices := map[string]string{}
	for link, id := range p.items {
		latest, err := p.item(ctx, http.MethodGet, "/v1/items/"+id, "")
		if err != nil {
			return nil, err
		}
		prices[link] = latest.Price.String()
	}
	return prices, nil
}

func (p *pricetide) item(ctx context.Context, method, path, body string) (found item, err error) {
	reply, err := p.call(ctx, method, path, body)
	if err == nil {
		err = json.Unmarshal(reply, &found)
	}
	return found, err
}

func (p *pricetide) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, p.api+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return reply, err
}
