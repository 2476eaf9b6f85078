package link

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var (
	// Browsers take underscores and stray hyphens in names, and shops have them.
	hostNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	// The last label starts with a letter, which rules out 0x7f.1 and its like.
	asciiName    = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}$`)
	defaultPorts = map[string]uint64{"http": 80, "https": 443}
)

const maxNameLength = 253

// Store names the store that an address belongs to: its host without "www.", and with its port unless that is the
// default.
func Store(address *url.URL) string {
	return strings.TrimPrefix(Host(address), "www.")
}

// Host spells an address's host and port in one way: lower-case ASCII, with no
// final dot and no default port.
func Host(address *url.URL) string {
	host, err := canonicalHost(address)
	if err != nil {
		return strings.ToLower(address.Host)
	}
	return host
}

func canonicalHost(address *url.URL) (string, error) {
	name, err := canonicalName(address.Hostname())
	if err != nil || address.Port() == "" {
		return name, err
	}
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", fmt.Errorf("the link's port %.10s does not exist: use one from 1 to 65535, or none", address.Port())
	}
	if port == defaultPorts[address.Scheme] {
		return name, nil
	}
	return name + ":" + strconv.FormatUint(port, 10), nil
}

func canonicalName(name string) (string, error) {
	if ip, err := netip.ParseAddr(name); err == nil && ip.Zone() == "" {
		ip = ip.Unmap()
		if ip.Is6() {
			return "[" + ip.String() + "]", nil
		}
		return ip.String(), nil
	}
	ascii, err := hostNames.ToASCII(name)
	ascii = strings.TrimSuffix(ascii, ".")
	if err != nil || len(ascii) > maxNameLength || !asciiName.MatchString(ascii) {
		return "", fmt.Errorf("%.80q is not a host name: paste the whole address, like %s", name, example)
	}
	return ascii, nil
}
