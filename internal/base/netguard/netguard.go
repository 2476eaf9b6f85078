// Package netguard keeps requests to addresses that users supply away from
// private, loopback and link-local networks.
package netguard

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrPrivate reports an address outside the public internet.
var ErrPrivate = errors.New("private, loopback and link-local addresses are refused: " +
	"use a public address, or set fetch.allow_private")

const (
	dialTimeout         = 15 * time.Second
	handshakeTimeout    = 15 * time.Second
	idleTimeout         = 90 * time.Second
	maxIdleConns        = 512
	maxIdleConnsPerHost = 64
	maxHeaderBytes      = 1 << 20
)

var publicOnly = ssrf.New(ssrf.WithAnyPort())

// Transport returns a new transport that, unless allowPrivate, checks every
// address as it connects, after DNS has answered. It uses no proxy, since a
// proxy would connect on its behalf unchecked.
func Transport(allowPrivate bool) *http.Transport {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if !allowPrivate {
		dialer.Control = refusePrivate
	}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    handshakeTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxIdleConnsPerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

func refusePrivate(network, address string, conn syscall.RawConn) error {
	if publicOnly.Safe(network, address, conn) != nil {
		return ErrPrivate
	}
	return nil
}

// CheckURL refuses early what a Transport is sure to refuse. It looks up no
// names, so an address that passes may still fail on connecting. Its errors
// quote only the host, because the rest of an address may be a secret.
func CheckURL(raw string, allowPrivate bool) error {
	address, err := url.Parse(raw)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("not a web address: write it like https://example.com/path")
	}
	if host := address.Hostname(); !allowPrivate && isPrivate(host) {
		return fmt.Errorf("%s: %w", host, ErrPrivate)
	}
	return nil
}

func isPrivate(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return publicOnly.SafeAddr(ip.Unmap()) != nil
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
