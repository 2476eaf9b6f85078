package main

import (
	"testing"

	"github.com/pricetide/pricetide/internal/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }
