package main

import (
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }
