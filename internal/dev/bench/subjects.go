package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// A subject is a project with a source file to ask about.
type subject struct {
	name, root, target string
	// made is set if the benchmark made the project, and so removes it.
	made bool
}

// openSubject takes "zod", "generated:N" or "DIR:TARGET".
func openSubject(given string) (subject, error) {
	if given == "zod" {
		return zodSubject()
	}
	at := strings.LastIndexByte(given, ':')
	if at < 0 {
		return subject{}, fmt.Errorf("%q is none of zod, generated:N and DIR:TARGET", given)
	}
	if size, err := strconv.Atoi(given[at+1:]); err == nil && given[:at] == "generated" && size > 0 {
		return generatedSubject(size)
	}
	root, err := filepath.Abs(given[:at])
	return subject{name: filepath.Base(root) + " " + given[at+1:], root: root, target: given[at+1:]}, err
}

func (s subject) close() {
	if s.made {
		os.RemoveAll(s.root)
	}
}

func (s subject) write(files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(s.root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755),
			os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// zodSubject is the npm package zod, which ships its source and its tests.
func zodSubject() (subject, error) {
	install, err := testenv.Install("zod")
	if err != nil {
		return subject{}, err
	}
	s := subject{name: "zod src/v3/ZodError.ts", target: "src/v3/ZodError.ts", made: true}
	if s.root, err = os.MkdirTemp(install, "project-"); err != nil {
		return s, err
	}
	if err := os.CopyFS(s.root, os.DirFS(filepath.Join(install, "node_modules", "zod"))); err != nil {
		return s, err
	}
	return s, s.write(map[string]string{"vitest.config.ts": `const resolve = { conditions: ['@zod/source'] }
export default { resolve, ssr: { resolve }, test: { include: ['src/**/*.test.ts'] } }
`})
}

// generatedSubject has size source files and as many test files, in folders of ten that each share a barrel.
func generatedSubject(size int) (subject, error) {
	install, err := testenv.Vitest(testenv.DefaultMajor)
	if err != nil {
		return subject{}, err
	}
	s := subject{name: fmt.Sprint("generated, ", size, " + ", size, " files"), target: "src/f0/m0.ts", made: true}
	if s.root, err = os.MkdirTemp(install, "generated-"); err != nil {
		return s, err
	}
	files := map[string]string{
		"package.json":     testenv.PackageJSON,
		"vitest.config.ts": "export default { test: { coverage: { include: ['src/**/*.ts'] } } }\n",
	}
	for i := range size {
		fill := strings.NewReplacer("#", strconv.Itoa(i), "@", strconv.Itoa(i/10)).Replace
		files[fill("src/f@/index.ts")] += fill("export * from './m#'\n")
		files[fill("src/f@/m#.ts")] = fill(`export function grade#(score: number, bonus = 0): string {
  if (score < 0) {
    throw new RangeError('negative')
  }
  return score + bonus > # ? 'high' : 'low'
}

export function total#(scores: number[]): number {
  return scores.reduce((sum, score) => sum + score, #)
}
`)
		files[fill("test/f@/m#.test.ts")] = fill(`import { expect, test } from 'vitest'
import { grade#, total# } from '../../src/f@'

test('grades', () => expect(grade#(# + 1)).toBe('high'))
test('adds up', () => expect(total#([1])).toBe(# + 1))
`)
	}
	return s, s.write(files)
}
