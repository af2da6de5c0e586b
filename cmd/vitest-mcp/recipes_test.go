package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestThePrePushHookOfTheDocs(t *testing.T) {
	t.Parallel()
	hook := regexp.MustCompile("(?s)```sh\n(#!/bin/sh.*?)```").FindStringSubmatch(readDoc(t, "ci.md"))[1]
	params := scriptParams(t, "testdata/recipes")
	params.WorkdirRoot = testenv.Scratch(t, testenv.Must(t, func() (string, error) {
		return testenv.Vitest(testenv.DefaultMajor)
	}))
	params.Setup = func(env *testscript.Env) error {
		return errors.Join(isolate(env), os.WriteFile(filepath.Join(env.WorkDir, "pre-push"), []byte(hook), 0o755))
	}
	testscript.Run(t, params)
}

func TestCommandsInTheRecipesParse(t *testing.T) {
	t.Parallel()
	text := strings.NewReplacer("\\\n", "", `"$verify"`, "10").Replace(readDoc(t, "ci.md") + readDoc(t, "formats.md"))
	lines := regexp.MustCompile(`(?m)vitest-mcp ((?:coverage|report) .*)$`).FindAllStringSubmatch(text, -1)
	if len(lines) < 5 {
		t.Fatalf("found %d commands", len(lines))
	}
	for _, line := range lines {
		cmd, args, err := newRootCommand().Find(strings.Fields(line[1]))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}

func TestEveryFormatIsDocumented(t *testing.T) {
	t.Parallel()
	for _, format := range coverageFormats {
		if !strings.Contains(readDoc(t, "formats.md"), "\n| `"+format+"` |") {
			t.Errorf("docs/formats.md has no row for %s", format)
		}
	}
}
