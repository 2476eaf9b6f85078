// Package e2e tests the built program as its users meet it: by command, HTTP and SQL, on the real engines.
package e2e
