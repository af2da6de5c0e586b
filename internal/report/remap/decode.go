package remap

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/neelance/sourcemap"
)

const mappingLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/,;"

// decode reads a source map, whose relative paths start at the folder of the generated file.
func decode(text []byte, generated string) (_ positions, err error) {
	var quoted string
	if json.Unmarshal(text, &quoted) == nil { // some loaders hand the map on as a string
		text = []byte(quoted)
	}
	var m struct {
		sourcemap.Map
		Sections []json.RawMessage `json:"sections"`
	}
	switch err := json.Unmarshal(text, &m); {
	case err != nil:
		return positions{}, errors.New("it is not a source map")
	case m.Version != 3:
		return positions{}, fmt.Errorf("its version is %d, not 3", m.Version)
	case m.Sections != nil:
		return positions{}, errors.New("it is an index map, made of sections")
	case strings.Trim(m.Mappings, mappingLetters) != "": // the library would never get past such a letter
		return positions{}, errors.New("its mappings are not base 64")
	}
	for i, source := range m.Sources {
		m.Sources[i] = resolve(generated, m.SourceRoot, source)
	}
	m.Mappings += ";" // the library reads the last letter twice if nothing follows it
	defer func() {
		if recover() != nil { // it has no errors, and indexes the lists unchecked
			err = errors.New("its mappings refer to a source or a name that it does not list")
		}
	}()
	return newPositions(m.DecodedMappings(), m.Sources), nil
}

// resolve works on the text alone, since the paths may be another operating system's. It returns "" for no source.
func resolve(generated, root, source string) string {
	if source == "" {
		return ""
	}
	resolved := path.Dir(asPath(generated))
	for _, part := range []string{asPath(root), asPath(source)} {
		if path.IsAbs(part) || hasDrive(part) {
			resolved = ""
		}
		resolved = path.Join(resolved, part)
	}
	return resolved
}

func asPath(name string) string {
	if address, err := url.Parse(name); err == nil && address.Scheme == "file" {
		if name = address.Path; hasDrive(strings.TrimPrefix(name, "/")) {
			return strings.TrimPrefix(name, "/")
		}
	}
	return strings.ReplaceAll(name, `\`, "/")
}

func hasDrive(name string) bool { return len(name) > 2 && name[1:3] == ":/" }
