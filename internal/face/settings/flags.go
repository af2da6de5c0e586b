package settings

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// AddFlags registers the server's flags. It may be called for several commands.
func (l *Loader) AddFlags(flags *pflag.FlagSet) {
	for _, k := range keys {
		if k.flag != "" {
			l.addFlag(flags, k, k.flag, k.short, k.doc)
		}
	}
	l.addFlag(flags, &workingDirKey, "cwd", "", "The same as --working-dir.")
	quiet := &key{kind: &boolKind, apply: func(s *Settings, v any) { s.Verbose = s.Verbose && !v.(bool) }}
	l.addFlag(flags, quiet, "quiet", "q", "Log nothing, whatever the other settings say.")

	// Client configs written for @djankies/vitest-mcp may pass these.
	for _, name := range []string{"validate-paths", "no-validate-paths"} {
		l.addFlag(flags, &key{kind: &boolKind}, name, "", "").Hidden = true
	}
}

// SetVitestFlags takes what follows -- on the command line.
func (l *Loader) SetVitestFlags(flags []string) {
	if len(flags) > 0 {
		l.flags = append(l.flags, entry{key: &vitestFlagsKey, value: flags, where: "--"})
	}
}

func (l *Loader) addFlag(flags *pflag.FlagSet, k *key, name, short, doc string) *pflag.Flag {
	flag := flags.VarPF(flagValue{loader: l, key: k, name: name}, name, short, doc)
	if k.kind == &boolKind {
		flag.NoOptDefVal = "true"
	}
	return flag
}

// A flagValue records a flag only when it is given, so that an absent flag overrides nothing.
type flagValue struct {
	loader *Loader
	key    *key
	name   string
}

func (f flagValue) Type() string   { return f.key.kind.name }
func (f flagValue) String() string { return "" }

func (f flagValue) Set(text string) error {
	e, err := newEntry(f.key, f.key.kind.fromText(text), "--"+f.name, "")
	if err != nil {
		return errors.New("give " + f.key.kind.want) // pflag names the flag and its value
	}
	f.loader.flags = append(f.loader.flags, e)
	return nil
}

func readEnvironment() ([]entry, error) {
	var entries []entry
	for _, k := range keys {
		text := strings.TrimSpace(os.Getenv(k.env))
		if text == "" {
			continue
		}
		e, err := newEntry(k, k.kind.fromText(text), k.env, "")
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
