package inputs

import (
	"crypto/hmac"
	"crypto/sha256"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Environment takes keyed digests of environment variables, so that a cache does not let a guess at a secret be
// checked.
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

// ambient are the variables that Node, Vite or Vitest act on by themselves, where no probe sees it.
var ambient = []Input{
	Env.Of("CI"), Env.Of("TZ"), Env.Of("LANG"), Env.Of("LANGUAGE"), Env.Of("TMPDIR"), Env.Of("NO_COLOR"),
	Env.Of("FORCE_COLOR"), Env.Of("UPDATE_SNAPSHOT"), Env.Of("BASE_URL"),
	EnvPrefix.Of("LC_"), EnvPrefix.Of("NODE_"), EnvPrefix.Of("VITE"), EnvPrefix.Of("OPENSSL_"), EnvPrefix.Of("UV_"),
}

func isAmbient(variable string) bool {
	return slices.ContainsFunc(ambient, func(in Input) bool {
		kind, name := in.Split()
		return variable == name || (kind == EnvPrefix && strings.HasPrefix(variable, name))
	})
}

// secret returns a keyed digest of a text.
func (e *Environment) secret(text string) Digest {
	mac := hmac.New(sha256.New, e.key)
	mac.Write([]byte(text))
	return digestOf(mac.Sum(nil))
}

// dotenvName matches a variable that a .env file sets, which the environment overrides, or fills in as $NAME.
var dotenvName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{feff}?\s*(?:export\s+)?([\w.-]+)\s*[=:]|\$\{?(\w+)`)
})

func (v *View) dotenv(name string) observation {
	o := v.file(name)
	text, err := os.ReadFile(name)
	if err != nil { // A Python environment is often a directory named .env.
		return o
	}
	for _, match := range dotenvName().FindAllSubmatch(text, -1) {
		o.digest = o.digest.And(v.env.digest(Env, string(match[1])+string(match[2])))
	}
	return o
}

// Ambient returns one digest of the variables that every test depends on.
func (e *Environment) Ambient() Digest {
	var digest Digest
	for _, in := range ambient {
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
