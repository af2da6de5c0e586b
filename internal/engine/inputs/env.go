package inputs

import (
	"crypto/hmac"
	"crypto/sha256"
	"maps"
	"runtime"
	"slices"
	"strings"
)

// Environment takes keyed digests of environment variables, so that a cache does not let a guess at a secret be checked.
type Environment struct {
	key    []byte
	values map[string]string
	names  []string
}

// NewEnvironment returns the Environment of the given NAME=value pairs. It leaves out what a shell changes from one
// command to the next.
func NewEnvironment(pairs []string, key []byte) *Environment {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.Contains([]string{"", "_", "PWD", "OLDPWD", "SHLVL"}, name) {
			values[foldName(name)] = value
		}
	}
	return &Environment{key, values, slices.Sorted(maps.Keys(values))}
}

func foldName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Digest returns one digest for inputs of the kinds Env and EnvPrefix.
func (e *Environment) Digest(list ...Input) Digest {
	var digest Digest
	for _, in := range list {
		digest = digest.And(e.digest(in.Split()))
	}
	return digest
}

func (e *Environment) digest(kind Kind, name string) Digest {
	name = foldName(name)
	mac := hmac.New(sha256.New, e.key)
	for _, each := range e.names {
		switch {
		case strings.HasPrefix(each, "VITEST_MCP_") && kind != Env:
		case kind == EnvNames:
			mac.Write([]byte(each + "\x00"))
		case each == name, kind == EnvPrefix && strings.HasPrefix(each, name):
			mac.Write([]byte(each + "=" + e.values[each] + "\x00"))
		}
	}
	return digestOf(mac.Sum(nil))
}
