//go:build unix

package vitest

// A claim is not needed here: a driver outlives a killed parent, and removes its temp directories itself.
type claim struct{}

func newClaim(string) (claim, error) { return claim{}, nil }

func (claim) add([]string) {}

func (claim) release() {}
