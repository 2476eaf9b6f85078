package main

type deadLettersCommand struct{ stackFlags }
