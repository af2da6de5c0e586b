package mutant

import (
	"path"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

const byteOrderMark = "\ufeff"

// Script is a part of a file for Babel to parse, in the form that the driver takes.
type Script struct {
	Text string `json:"text"`
	// Dialects are lists of Babel's plugins, to try in turn.
	Dialects [][]string `json:"dialects"`
	// From is the offset of Text in the file.
	From int `json:"-"`
}

// Scripts returns the parts of a file that can hold mutants: all of a module, or the scripts of a Vue or Svelte
// component. Any other file has none.
func Scripts(file, source string) []Script {
	switch extension := path.Ext(file); extension {
	case ".vue", ".svelte":
		return componentScripts(syntax.Parse(file, source))
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		text := strings.TrimPrefix(source, byteOrderMark)
		return []Script{{Text: text, Dialects: dialects(extension), From: len(source) - len(text)}}
	}
	return nil
}

func componentScripts(f *syntax.File) (scripts []Script) {
	for i := range f.Tokens {
		end := f.Closer(i)
		if !f.At(i).InMarkup || !f.Is(i, "<") || !f.Is(i+1, "script") || end == i || f.Is(end-1, "/") {
			continue
		}
		attributes := map[string]string{}
		for at := i + 2; at < end; at++ {
			if f.Is(at+1, "=") {
				attributes[f.Text(at)] = strings.Trim(f.Text(at+2), `"'`)
			}
		}
		language, kind := attributes["lang"], attributes["type"]
		isCode := kind == "" || kind == "module" || strings.HasSuffix(kind, "script")
		if !isCode || isInHead(f, i) {
			continue
		}
		from := f.At(end).To
		text, _, _ := strings.Cut(f.Source[from:], "</script")
		scripts = append(scripts, Script{Text: text, Dialects: dialects(language), From: from})
	}
	return scripts
}

// isInHead reports whether a tag is in <svelte:head>, whose scripts are text for the page.
func isInHead(f *syntax.File, tag int) bool {
	for i := tag; i > 0; i-- {
		if f.Is(i, "svelte:head") {
			return f.Is(i-1, "<")
		}
	}
	return false
}

// dialects starts with what the extension stands for. A build can be set up to read any file as any other.
func dialects(extension string) (all [][]string) {
	languages := [][]string{{"jsx"}, {"typescript", "jsx"}, {"typescript"}, {"flow", "jsx"}}
	switch {
	case strings.HasSuffix(extension, "tsx"):
		languages = [][]string{{"typescript", "jsx"}}
	case strings.Contains(extension, "ts"), extension == "typescript":
		languages = [][]string{{"typescript"}, {"typescript", "jsx"}}
	}
	for _, decorators := range []string{"decorators-legacy", "decorators"} {
		for _, language := range languages {
			all = append(all, append([]string{decorators, "decoratorAutoAccessors", "explicitResourceManagement",
				"importAttributes"}, language...))
		}
	}
	return all
}
