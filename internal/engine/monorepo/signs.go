package monorepo

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

var (
	// startsVitest matches a script that starts Vitest in its own folder, unlike `pnpm -r exec vitest`.
	startsVitest = regexp.MustCompile(
		`(?:^|[;&|(]|\s--\s)\s*(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|cross-env|npx|bunx|pnpm|yarn|exec)\s+)*` +
			`(?:vitest|vp test)(\s[^;&|)]*|$|[;&|)])`)
	configFlag    = regexp.MustCompile(`\s(?:-c|--config)[= ]+("[^"]+"|'[^']+'|\S+)`)
	testSection   = regexp.MustCompile(`\bvitest\b|\btest["']?\s*:`)
	importsVitest = regexp.MustCompile(`["'](vitest|vite-plus/test)["']|["']@[\w-]+/vitest["']`)
)

// signs are what a package's top folder shows of how it is tested.
type signs struct {
	// testConfig is set for a Vitest config, or a Vite config with a test section. viteConfig is set for any other.
	testConfig, viteConfig bool
	// script is set if one of its scripts starts Vitest.
	script bool
}

// runsByPackage decides whether a workspace with no config at its root is tested package by package, or by one plain
// `vitest run` at the root.
func runsByPackage(root signs, vitestAtRoot bool, packages []signs) bool {
	switch {
	case slices.ContainsFunc(packages, func(s signs) bool { return s.testConfig }):
		return true
	case root.script:
		return false
	}
	return !vitestAtRoot || slices.ContainsFunc(packages, func(s signs) bool { return s.script || s.viteConfig })
}

func signsOf(dir string, m manifest) signs {
	s := signs{testConfig: vitest.ConfigIn(dir, "vitest.config") != "" || listsProjects(dir)}
	if config := vitest.ConfigIn(dir, "vite.config"); config != "" && !s.testConfig {
		s.testConfig = fileMatches(config, testSection)
		s.viteConfig = !s.testConfig
	}
	for _, script := range m.Scripts {
		command, _ := script.(string)
		s.script = s.script || startsVitest.MatchString(command)
	}
	return s
}

// listsProjects finds the workspace file of Vitest 3.
func listsProjects(dir string) bool {
	return slices.ContainsFunc([]string{"vitest.workspace", "vitest.projects"}, func(stem string) bool {
		return vitest.ConfigIn(dir, stem) != "" || fspath.Exists(filepath.Join(dir, stem+".json"))
	})
}

// configOfScript returns the config that a command gives Vitest, as it is written there, or "".
func configOfScript(command string) string {
	call := startsVitest.FindStringSubmatch(command)
	if call == nil {
		return ""
	}
	flag := configFlag.FindStringSubmatch(call[1])
	switch {
	case flag == nil:
		return ""
	case flag[1][0] == '"' || flag[1][0] == '\'':
		return flag[1][1:max(1, len(flag[1])-1)]
	}
	return flag[1]
}

// contents is what lies further down in a package whose top folder shows no sign.
type contents struct {
	hasCode, hasVitestTests bool
	// inner are the outermost folders in it that are packages of their own.
	inner []string
}

// contentsOf passes over what cannot be read.
func contentsOf(dir string) (c contents) {
	_ = fs.WalkDir(ownFiles{os.DirFS(dir)}, ".", func(name string, entry fs.DirEntry, _ error) error {
		file := path.Join(dir, name)
		switch {
		case name == ".":
		case !entry.IsDir():
			c.hasCode = c.hasCode || filekind.IsCode(name)
			c.hasVitestTests = c.hasVitestTests ||
				(filekind.IsCode(name) && filekind.IsTest(name) && fileMatches(file, importsVitest))
		case isPackage(file):
			c.inner = append(c.inner, file)
			return fs.SkipDir
		case slices.Contains([]string{"dist", "coverage", "target"}, name):
			return fs.SkipDir
		}
		return nil
	})
	return c
}

// isPackage is false for a folder whose package.json only says what type its modules are.
func isPackage(dir string) bool {
	m, err := readManifest(dir)
	isPlain := err == nil && m.Name == "" && len(m.Scripts)+len(m.Dependencies)+len(m.DevDependencies) == 0
	return fspath.Exists(path.Join(dir, manifestName)) && !isPlain
}

func fileMatches(file string, pattern *regexp.Regexp) bool {
	text, err := textfile.Read(file, mostInFile)
	return err == nil && pattern.Match(text)
}
