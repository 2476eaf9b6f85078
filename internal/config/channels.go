package config

// SMTP says how to send email.
type SMTP struct {
	// Host is the mail server. With none, no email is sent.
	Host string `key:"host"`
	// Port is the server's port. Zero means 587, or 465 with implicit TLS.
	Port     int    `key:"port" validate:"min=0,max=65535"`
	Username string `key:"username"`
	Password Secret `key:"password"`
	// From is the sender's address. It is required with a host.
	From string `key:"from" validate:"omitempty,format=email"`
	// TLS is how the connection is encrypted.
	TLS string `key:"tls" default:"auto" validate:"oneof=auto starttls implicit none"`
	// Confirm withholds alerts from an address until its owner confirms it, unless an admin added it.
	Confirm bool `key:"confirm" default:"true"`
}

// FCM says how to send push messages through Firebase Cloud Messaging.
type FCM struct {
	// CredentialsFile holds the key of a Firebase service account. With none, there are no FCM channels.
	CredentialsFile string `key:"credentials_file" path:"true"`
	// Endpoint replaces Google's address.
	Endpoint string `key:"endpoint" validate:"omitempty,format=url"`
}

// APNs says how to send push messages through the Apple Push Notification service.
type APNs struct {
	// KeyFile holds Apple's .p8 key. With none, there are no APNs channels.
	KeyFile string `key:"key_file" path:"true"`
	// KeyID is the id of that key. It is required with a key.
	KeyID string `key:"key_id" validate:"format=line"`
	// TeamID is the id of the developer team. It is required with a key.
	TeamID string `key:"team_id" validate:"format=line"`
	// Topic is the app's bundle id. It is required with a key.
	Topic string `key:"topic" validate:"format=line"`
	// Endpoint replaces Apple's production address.
	Endpoint string `key:"endpoint" validate:"omitempty,format=url"`
}
