package inputs

import (
	"crypto/hmac"
	"crypto/sha256"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/ci"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
)

// Environment takes digests of environment variables, salted with a key, so that no cache holds a value and no table
// of known digests tells one.
type Environment struct {
	key      []byte
	portable func(string) string
	values   map[string]string
	names    []string
}

// NewEnvironment returns the Environment of the given NAME=value pairs in a checkout. It leaves out what a shell
// changes from one command to the next.
func NewEnvironment(c checkout.Checkout, pairs []string, key []byte) *Environment {
	values, portable := map[string]string{}, c.Portable()
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.Contains([]string{"", "_", "PWD", "OLDPWD", "SHLVL"}, name) {
			values[foldName(name)] = portable(value)
		}
	}
	return &Environment{key, portable, values, slices.Sorted(maps.Keys(values))}
}

func foldName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// ambient are the variables that Node, Vite or Vitest act on by themselves, where no probe sees it. The package debug
// is loaded with Vitest 3 and with jsdom, before the probes are set, and a test that imports it gets that instance.
var ambient = []Input{
	Env.Of("CI"), Env.Of("TZ"), Env.Of("LANG"), Env.Of("LANGUAGE"), Env.Of("NO_COLOR"),
	Env.Of("FORCE_COLOR"), Env.Of("UPDATE_SNAPSHOT"), Env.Of("BASE_URL"),
	Env.Of("DEBUG"), EnvPrefix.Of("DEBUG_"), EnvPrefix.Of("debug_"),
	EnvPrefix.Of("LC_"), EnvPrefix.Of("NODE_"), EnvPrefix.Of("VITE"), EnvPrefix.Of("OPENSSL_"), EnvPrefix.Of("UV_"),
}

func isAmbient(variable string) bool {
	return slices.ContainsFunc(ambient, func(in Input) bool {
		kind, name := in.Split()
		return variable == name || (kind == EnvPrefix && hasPrefix(variable, name))
	})
}

// hasPrefix leaves out the token that GitHub's setup-node gives a job, which is npm's and not Node's.
func hasPrefix(variable, prefix string) bool {
	return strings.HasPrefix(variable, prefix) && variable != "NODE_AUTH_TOKEN"
}

// secret returns a keyed digest of a text.
func (e *Environment) secret(text string) Digest {
	mac := hmac.New(sha256.New, e.key)
	mac.Write([]byte(e.portable(text)))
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

// Value returns a variable's value, with stand-ins for the checkout's paths.
func (e *Environment) Value(name string) string { return e.values[foldName(name)] }

func (e *Environment) inCI() bool { return ci.Detect(e.Value) }

// Ambient returns one digest of the variables that every test depends on, and of Windows' settings in their place.
// Of TERM, only the value that turns Vitest's colours off counts.
func (e *Environment) Ambient() Digest {
	digest := Sum(strconv.FormatBool(e.inCI()), strconv.FormatBool(e.Value("TERM") == "dumb"), region())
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
		case each == name, kind == EnvPrefix && hasPrefix(each, name):
			mac.Write([]byte(each + "=" + e.values[each] + "\x00"))
		}
	}
	return digestOf(mac.Sum(nil))
}
