package shards

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report/remap"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// part is what one entry of a report says of one source file.
type part struct {
	*istanbul.File
	// bundle is the generated file that was measured, as seen from the source. It is empty if the source itself was.
	bundle string
}

// partsOf maps generated code back. It leaves out the packages that were bundled with it, as nyc does.
func partsOf(file *istanbul.File) ([]part, error) {
	if file.SourceMap == nil {
		return []part{{File: file}}, nil
	}
	sources, err := remap.Sources(file)
	var parts []part
	for _, source := range sources {
		bundle := slashed(file.Path)
		if !strings.Contains("/"+relativeTo(asPrefix(path.Dir(bundle)), source.Path), "/node_modules/") {
			parts = append(parts, part{source, relativeTo(asPrefix(path.Dir(source.Path)), bundle)})
		}
	}
	return parts, err
}

// bundles merges the shards of each generated file apart from the others. Two bundles may hold different code of one
// source, which in two shards of one bundle would be a conflict.
type bundles struct {
	root    string
	mergers map[string]*merger // by the bundle of a part
}

func newBundles(root string) bundles {
	return bundles{root, map[string]*merger{"": {root: root, files: map[string]mergedFile{}}}}
}

func (b bundles) add(report string, p part) error {
	if b.mergers[p.bundle] == nil {
		b.mergers[p.bundle] = &merger{root: b.root, files: map[string]mergedFile{}}
	}
	return b.mergers[p.bundle].add(report, p.File)
}

// sources returns the coverage of each source file, sorted by path.
func (b bundles) sources() ([]*istanbul.File, error) {
	mapped := map[string]mergedFile{}
	for _, bundle := range slices.Sorted(maps.Keys(b.mergers))[1:] {
		for name, file := range b.mergers[bundle].files {
			if known, seen := mapped[name]; seen {
				file = mergedFile{remap.Join(known.File, file.File), known.report}
			}
			mapped[name] = file
		}
	}
	all := b.mergers[""]
	for _, name := range slices.Sorted(maps.Keys(mapped)) {
		if err := all.add(mapped[name].report, mapped[name].File); err != nil {
			return nil, err
		}
	}
	var files []*istanbul.File
	for _, name := range slices.Sorted(maps.Keys(all.files)) {
		files = append(files, all.files[name].File)
	}
	return files, nil
}
