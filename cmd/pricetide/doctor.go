package main

type doctorCommand struct{ stackFlags }
