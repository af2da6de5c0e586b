package settings

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxFileSize = 1 << 20

func readFile(path string) ([]entry, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseFile(path, text)
}

func parseFile(path string, text []byte) ([]entry, error) {
	tree, err := textfile.ParseJSON(path, text)
	if err != nil {
		return nil, err
	}
	return file{path: path, text: text, keys: fileKeys()}.section("", tree)
}

type file struct {
	path string
	text []byte
	keys []*key
}

// at names a key with its place in the file.
func (f file) at(value hujson.Value, name string) string {
	return fmt.Sprintf("%s:%d: %s", f.path, textfile.Line(f.text, value.StartOffset), name)
}

// section reads the object whose keys' names start with prefix.
func (f file) section(prefix string, value hujson.Value) ([]entry, error) {
	known := f.membersOf(prefix)
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		name := strings.TrimSuffix(prefix, ".")
		if name == "" {
			name = "the file"
		}
		return nil, fmt.Errorf("%s is not an object; give one with any of %s",
			f.at(value, name), strings.Join(known, ", "))
	}

	var entries []entry
	var seen []string
	for _, member := range object.Members {
		name := member.Name.Value.(hujson.Literal).String()
		switch {
		case !slices.Contains(known, name):
			return nil, fmt.Errorf("%s is not a setting; use one of %s", f.at(member.Name, show(prefix+name)),
				strings.Join(known, ", "))
		case slices.Contains(seen, name):
			return nil, fmt.Errorf("%s is given twice; keep one", f.at(member.Name, prefix+name))
		}
		seen = append(seen, name)
		found, err := f.member(prefix+name, member.Value)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// member reads a setting or a section. A null leaves it unset.
func (f file) member(name string, value hujson.Value) ([]entry, error) {
	if value.Value.Kind() == 'n' {
		return nil, nil
	}
	i := slices.IndexFunc(f.keys, func(k *key) bool { return k.name == name })
	if i < 0 {
		return f.section(name+".", value)
	}
	where := f.at(value, name)
	standard := value.Clone()
	standard.Standardize()
	var raw any
	if err := json.Unmarshal(standard.Pack(), &raw); err != nil {
		return nil, fmt.Errorf("%s is out of range; give %s", where, f.keys[i].kind.want)
	}
	e, err := newEntry(f.keys[i], raw, where, filepath.Dir(f.path))
	return []entry{e}, err
}

func (f file) membersOf(prefix string) []string {
	var names []string
	for _, k := range f.keys {
		if rest, ok := strings.CutPrefix(k.name, prefix); ok {
			if name, _, _ := strings.Cut(rest, "."); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
