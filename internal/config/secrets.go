package config

// Secrets gives every password and key that is set, so that text from elsewhere can be cleared of them.
func (c *Config) Secrets() []Secret {
	var secrets []Secret
	for _, k := range c.keys() {
		switch value := k.field.Interface().(type) {
		case Secret:
			if value != "" {
				secrets = append(secrets, value)
			}
		case []Secret:
			secrets = append(secrets, value...)
		}
	}
	return secrets
}
