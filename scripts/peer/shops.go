package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"

	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

// shops serves each page on a loopback port of its own, under its original path.
type shops struct {
	links   []string
	servers []*httptest.Server
	checks  atomic.Int64
	unseen  atomic.Int64
}

func openShops(all []pages.Page) (*shops, error) {
	s := &shops{}
	s.unseen.Store(int64(len(all)))
	for _, page := range all {
		original, err := url.Parse(page.URL)
		if err != nil {
			s.close()
			return nil, err
		}
		var seen atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != original.Path {
				http.NotFound(w, r)
				return
			}
			if !seen.Swap(true) {
				s.unseen.Add(-1)
			}
			w.Header().Set("Content-Type", pages.ContentType)
			_, _ = w.Write(page.HTML)
			// Live pages differ from one request to the next, by a token or a time.
			if count := s.checks.Add(1); !*identical {
				fmt.Fprintf(w, "<!-- %d -->", count)
			}
		}))
		s.servers = append(s.servers, server)
		s.links = append(s.links, server.URL+original.RequestURI())
	}
	return s, nil
}

func (s *shops) close() {
	for _, server := range s.servers {
		server.Close()
	}
}
