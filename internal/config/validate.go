package config

import (
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
)

var formats = map[string]struct {
	accepts func(string) bool
	example string
}{
	"address":    {isAddress, "a host and a port, with no scheme or login, such as 127.0.0.1:8080"},
	"url":        {isBaseURL, "an http or https address, such as https://prices.example.com"},
	"email":      {isEmail, "an email address, such as alerts@example.com"},
	"currency":   {isCurrency, "an ISO 4217 code in capitals, such as EUR"},
	"line":       {isLine, "one line of text"},
	"identifier": {regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`).MatchString, "up to 64 letters, digits and underscores, starting with a letter"},
	"topic":      {regexp.MustCompile(`^[\w.-]{1,100}$`).MatchString, "up to 100 letters, digits, dots, dashes and underscores"},
}

// checkFormat does not quote the text, since an address may hold a password.
func checkFormat(name, text string) error {
	if format, known := formats[name]; known && !format.accepts(text) {
		return fmt.Errorf("write %s", format.example)
	}
	return nil
}

func isAddress(text string) bool {
	_, port, splitErr := net.SplitHostPort(text)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return splitErr == nil && portErr == nil && !strings.ContainsAny(text, "/@ ")
}

func isBaseURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.RawQuery == "" && u.Fragment == ""
}

func isEmail(text string) bool {
	_, err := mail.ParseAddress(text)
	return err == nil
}

func isCurrency(text string) bool { return text != "" && currency.IsValid(text) }

func isLine(text string) bool { return !strings.ContainsFunc(text, unicode.IsControl) }

// validate checks the keys that depend on one another. Gaps are compared only
// when both were chosen, so that setting one never clashes with a default.
func (c *Config) validate() error {
	defaults := Default().Polling
	floor, ceiling := c.Polling.Floor, c.Polling.Ceiling
	return errors.Join(
		refuse(floor > ceiling && floor != defaults.Floor && ceiling != defaults.Ceiling,
			"polling.floor is above polling.ceiling: lower the first or raise the second"),
		refuse(c.Kafka.SASL.Password != "" && c.Kafka.SASL.Username == "",
			"kafka.sasl.password is set without a user: set kafka.sasl.username"),
		refuse(len(c.Redis.Addresses) > 1 && !c.Redis.Cluster,
			"redis.addresses names several servers: name one, or set redis.cluster to true"),
		refuse(c.SMTP.Host != "" && c.SMTP.From == "",
			"smtp.host is set without a sender: set smtp.from, such as alerts@example.com"),
		c.Flights.validate(),
		c.Kafka.TLS.validate("kafka.tls"),
		c.Redis.TLS.validate("redis.tls"),
		c.ClickHouse.TLS.validate("clickhouse.tls"),
	)
}

func (t TLS) validate(section string) error {
	return errors.Join(
		refuse(!t.Enabled && t != TLS{},
			fmt.Sprintf("%[1]s names files but is off: set %[1]s.enabled to true", section)),
		refuse((t.CertFile == "") != (t.KeyFile == ""),
			fmt.Sprintf("%[1]s.cert_file and %[1]s.key_file go together: set both or neither", section)),
	)
}

func refuse(wrong bool, problem string) error {
	if wrong {
		return errors.New(problem)
	}
	return nil
}
