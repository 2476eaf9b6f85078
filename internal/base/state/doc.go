// Package state defines what the stages keep in Redis. These are stored formats: fields may be added, never changed.
package state
