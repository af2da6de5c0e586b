package advice

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// layout knows where a project keeps its tests, and what it calls them. It is safe for concurrent use.
type layout struct {
	tests func() []string // sorted

	mu          sync.Mutex
	conventions map[string]*convention // by folder, with a trailing slash; nil for one that holds no test
}

// convention is what most of the tests below a folder do.
type convention struct {
	// folder is "test", "__tests__" or the like, or empty for tests that lie beside their source.
	folder string
	// subfolders counts the tests in each folder below that one, if all tests share one central folder.
	// It is empty if each source folder has a test folder of its own.
	subfolders map[string]int
	// besideSource is set if other packages keep that folder beside their src, not in it.
	besideSource bool
	suffix       string
	extensions   map[string]int
}

func newLayout(tests []string) *layout {
	return &layout{
		tests:       sync.OnceValue(func() []string { return slices.Sorted(slices.Values(tests)) }),
		conventions: map[string]*convention{},
	}
}

// pathFor returns where the tests of a source file belong, by the convention of the tests nearest to it.
func (l *layout) pathFor(source string) (test string, isNew bool) {
	dir, name := path.Split(source)
	home := dir
	found := l.conventionOf(home)
	for found == nil && home != "" {
		home, _ = path.Split(strings.TrimSuffix(home, "/"))
		found = l.conventionOf(home)
	}
	if found == nil {
		found = &convention{suffix: ".test"}
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	folder := path.Join(dir, found.folder)
	if pkg, _, inSource := strings.Cut("/"+dir, "/src/"); inSource && found.besideSource {
		folder = path.Join(strings.TrimPrefix(pkg, "/"), found.folder)
	}
	if len(found.subfolders) > 0 {
		inner := withoutSourceFolder(strings.TrimPrefix(dir, home))
		subfolder := found.subfolderFor(inner)
		folder = path.Join(home, found.folder, subfolder)
		if stem == "index" && inner != "" && path.Base(subfolder) != path.Base(inner) {
			stem = path.Base(inner)
		}
	}
	test = path.Join(folder, stem+found.suffix+found.extensionFor(path.Ext(name)))
	_, exists := slices.BinarySearch(l.tests(), test)
	return test, !exists
}

func (l *layout) conventionOf(folder string) *convention {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, known := l.conventions[folder]
	if !known {
		tests := l.tests()
		var below []string
		for i, _ := slices.BinarySearch(tests, folder); i < len(tests) && strings.HasPrefix(tests[i], folder); i++ {
			below = append(below, tests[i][len(folder):])
		}
		found = learnConvention(below, folder == "")
		l.conventions[folder] = found
	}
	return found
}

func learnConvention(tests []string, atRoot bool) *convention {
	styles, suffixes, extensions := map[string]int{}, map[string]int{}, map[string]int{}
	subfolders, outside := map[string]map[string]int{}, 0
	for _, test := range tests {
		name, folders := splitTestName(test), strings.Split(path.Dir(test), "/")
		style := "" // beside the source; "test/" is a central folder, and "test" one inside each source folder
		switch at := slices.IndexFunc(folders, isTestFolder); {
		case at < 0 && name.suffix == "": // a source file with tests inside it
			continue
		case at == 0 && (atRoot || folders[0] != "__tests__"):
			style = folders[0] + "/"
			if subfolders[style] == nil {
				subfolders[style] = map[string]int{}
			}
			subfolders[style][path.Join(folders[1:]...)]++
		case at >= 0:
			style = folders[at]
			outside += oneIf(style != "__tests__" && !slices.Contains(folders[:at], "src"))
		}
		styles[style]++
		suffixes[name.suffix]++
		extensions[name.extension]++
	}
	if len(styles) == 0 {
		return nil
	}
	style := commonest(styles)
	return &convention{
		folder:       strings.TrimSuffix(style, "/"),
		subfolders:   subfolders[style],
		besideSource: style != "" && 2*outside > styles[style],
		suffix:       commonest(suffixes),
		extensions:   extensions,
	}
}

// subfolderFor returns the folder, inside a central test folder, for the tests of a source folder.
func (c *convention) subfolderFor(inner string) string {
	mirrors, total := map[string]int{}, 0
	for subfolder, count := range c.subfolders {
		total += count
		if inner != "" && strings.HasSuffix("/"+subfolder, "/"+inner) {
			mirrors[subfolder] = count
		}
	}
	if len(mirrors) > 0 {
		return commonest(mirrors)
	}
	usual := commonest(c.subfolders)
	kind, _, _ := strings.Cut(usual, "/")
	if !slices.Contains([]string{"unit", "units", "src"}, kind) {
		kind = ""
	}
	if usual == kind && 2*c.subfolders[usual] > total {
		return usual
	}
	return path.Join(kind, inner)
}

// extensionFor keeps the source's extension if other tests have it, which shows that the config finds such tests.
func (c *convention) extensionFor(source string) string {
	switch {
	case c.extensions[source] > 0:
		return source
	case len(c.extensions) > 0:
		return commonest(c.extensions)
	case strings.Contains(source, "js") || strings.Contains(source, "ts"):
		return source
	}
	return ".ts"
}

// commonest breaks a tie by taking the first in alphabetical order.
func commonest(counts map[string]int) (best string) {
	most := 0
	for key, count := range counts {
		if cmp.Or(cmp.Compare(most, count), cmp.Compare(key, best)) < 0 {
			best, most = key, count
		}
	}
	return best
}

// testName is a file's name in parts: "cart", ".test", ".ts".
type testName struct{ stem, suffix, extension string }

func splitTestName(file string) testName {
	name := testName{extension: path.Ext(file)}
	name.stem = strings.TrimSuffix(path.Base(file), name.extension)
	for _, suffix := range []string{".test", ".spec", "_test", "_spec", "-test", "-spec"} {
		if stem, found := strings.CutSuffix(name.stem, suffix); found {
			name.stem, name.suffix = stem, suffix
			break
		}
	}
	return name
}

func withoutSourceFolder(dir string) string {
	if first, rest, _ := strings.Cut(dir, "/"); isSourceFolder(first) {
		dir = rest
	}
	return strings.TrimSuffix(dir, "/")
}

func isSourceFolder(name string) bool { return name == "src" || name == "lib" || name == "source" }

func isTestFolder(name string) bool {
	return slices.Contains([]string{"test", "tests", "__tests__", "__test__", "spec", "specs"}, name)
}
