// Package remap moves coverage that was counted in generated code onto its sources, by the same rules as nyc.
package remap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Sources returns the coverage of each source that a file's SourceMap names, sorted by path.
// What has no place in a source is left out, and what lands in one place is added up.
func Sources(generated *istanbul.File) ([]*istanbul.File, error) {
	p, err := decode(generated.SourceMap, generated.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot use the inputSourceMap of %s: %w; "+
			"have the bundler write a plain source map, and measure again", generated.Path, err)
	}
	files := map[string]*istanbul.File{}
	fileOf := func(source string) *istanbul.File {
		if files[source] == nil {
			files[source] = &istanbul.File{Path: source}
		}
		return files[source]
	}
	for _, statement := range generated.Statements {
		if source, at := p.original(statement.Range); source != "" {
			file := fileOf(source)
			file.Statements = append(file.Statements, istanbul.Statement{Range: at, Hits: statement.Hits})
		}
	}
	for _, function := range generated.Functions {
		var source, bodySource string
		source, function.Decl = p.original(function.Decl)
		if bodySource, function.Loc = p.original(function.Loc); source != "" && source == bodySource {
			file := fileOf(source)
			file.Functions = append(file.Functions, function)
		}
	}
	for _, branch := range generated.Branches {
		if source, mapped := p.originalBranch(branch); source != "" {
			file := fileOf(source)
			file.Branches = append(file.Branches, mapped)
		}
	}
	var sources []*istanbul.File
	for _, source := range slices.Sorted(maps.Keys(files)) {
		sources = append(sources, withKnownEnds(Join(files[source])))
	}
	return sources, nil
}

// withKnownEnds runs each range whose end is unknown to the end of a line. It comes after the items were added up,
// since nyc keeps such a range apart from one that is known to end there.
func withKnownEnds(file *istanbul.File) *istanbul.File {
	mend := func(r *istanbul.Range) {
		if r.End.Line < 1 || r.End.Column < 0 {
			r.End = istanbul.Position{Line: cmp.Or(max(r.End.Line, 0), r.Start.Line), Column: istanbul.EndOfLine}
		}
	}
	for i := range file.Statements {
		mend(&file.Statements[i].Range)
	}
	for i := range file.Functions {
		mend(&file.Functions[i].Decl)
		mend(&file.Functions[i].Loc)
	}
	for i, branch := range file.Branches {
		mend(&file.Branches[i].Loc)
		for j := range branch.Arms {
			mend(&branch.Arms[j].Range)
		}
	}
	return file
}

// originalBranch keeps the arms that have a place. An else that is not written has none.
func (p positions) originalBranch(branch istanbul.Branch) (source string, _ istanbul.Branch) {
	mapped := istanbul.Branch{Type: branch.Type}
	for _, arm := range branch.Arms {
		switch armSource, at := p.original(arm.Range); {
		case armSource == "":
		case source != "" && armSource != source:
			return "", istanbul.Branch{}
		default:
			source, mapped.Arms = armSource, append(mapped.Arms, istanbul.Arm{Range: at, Hits: arm.Hits})
		}
	}
	if _, mapped.Loc = p.original(branch.Loc); !mapped.Loc.Located() && source != "" {
		mapped.Loc = mapped.Arms[0].Range
	}
	return source, mapped
}

// Join returns the coverage of one source, from that of each generated file that holds code of it.
func Join(parts ...*istanbul.File) *istanbul.File {
	var all istanbul.File
	for _, part := range parts {
		all.Statements = append(all.Statements, part.Statements...)
		all.Functions = append(all.Functions, part.Functions...)
		all.Branches = append(all.Branches, part.Branches...)
	}
	return &istanbul.File{
		Path: parts[0].Path,
		Statements: addUp(all.Statements, func(s istanbul.Statement) istanbul.Range { return s.Range },
			func(sum *istanbul.Statement, s istanbul.Statement) { sum.Hits += s.Hits }),
		Functions: addUp(all.Functions, func(f istanbul.Function) istanbul.Range { return f.Decl },
			func(sum *istanbul.Function, f istanbul.Function) { sum.Hits += f.Hits }),
		Branches: addUp(all.Branches, placesOfArms, addArms),
	}
}

// addUp folds each item into the first one that has its key.
func addUp[T any, K comparable](items []T, key func(T) K, add func(sum *T, item T)) (sums []T) {
	index := make(map[K]int, len(items))
	for _, item := range items {
		k := key(item)
		if i, seen := index[k]; seen {
			add(&sums[i], item)
		} else {
			index[k], sums = len(sums), append(sums, item)
		}
	}
	return sums
}

func placesOfArms(branch istanbul.Branch) string {
	var places []byte
	for _, arm := range branch.Arms {
		places = fmt.Append(places, arm.Range)
	}
	return string(places)
}

func addArms(sum *istanbul.Branch, branch istanbul.Branch) {
	sum.Arms = slices.Clone(sum.Arms)
	for i, arm := range branch.Arms {
		sum.Arms[i].Hits += arm.Hits
	}
}
