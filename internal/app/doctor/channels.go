package doctor

import (
	"context"

	"github.com/pricetide/pricetide/internal/channel"
)

func (o Options) checkMail(ctx context.Context) []Finding {
	cfg := o.Config.SMTP
	if cfg.Host == "" {
		return []Finding{skipped("smtp.host is not set")}
	}
	encrypted, err := channel.TrySMTP(ctx, cfg)
	switch {
	case err != nil:
		return []Finding{fault("cannot be sent through "+cfg.Host, err,
			"Check that the server runs, and the settings under smtp: host, port, tls, the login and from.")}
	case encrypted:
		return []Finding{ok(cfg.Host + " accepts the sender over TLS; no mail was sent")}
	default:
		return []Finding{ok(cfg.Host + " accepts the sender without TLS; no mail was sent")}
	}
}

// checkPush only reads the key files. The push services test a key only with a message to a real device.
func (o Options) checkPush(context.Context) []Finding {
	fcm, apns := o.Config.FCM, o.Config.APNs
	if fcm.CredentialsFile == "" && apns.KeyFile == "" {
		return []Finding{skipped("neither fcm nor apns is set up")}
	}
	sender := channel.New(channel.Options{FCM: fcm, APNs: apns})
	if err := sender.Check(); err != nil {
		return []Finding{fault("a key cannot be used", err, "Mend the settings under fcm or apns.")}
	}
	return []Finding{ok("the keys can be read; the services were not asked")}
}
