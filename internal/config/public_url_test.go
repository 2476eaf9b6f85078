package config

import "testing"

func TestBaseURLFallsBackToTheListenAddress(t *testing.T) {
	for want, cfg := range map[string]Config{
		"https://prices.example": {PublicURL: "https://prices.example/", Listen: ":80"},
		"http://127.0.0.1:8080":  {Listen: "127.0.0.1:8080"},
		"http://localhost:9000":  {Listen: "[::]:9000"},
	} {
		if got := cfg.BaseURL(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
