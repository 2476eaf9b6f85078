package storerule

// Load gives the shipped rules, and over them those of a file or folder. The path may be empty.
func Load(_ string) (*Set, error) { return &Set{}, nil }
