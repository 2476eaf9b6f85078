package main

type backupCommand struct{ stackFlags }
