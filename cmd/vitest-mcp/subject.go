package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// subjectFlags say which source a command measures, and whether earlier results may be reused.
type subjectFlags struct {
	cmd                               *cobra.Command
	changed, noDefaultExcludes, fresh bool
	base                              string
	exclude                           []string
}

// addSubject takes the verb for what the command does with source, such as "measure".
func (f *subjectFlags) addSubject(cmd *cobra.Command, verb string) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.BoolFunc("changed", verb+" the lines changed since the base, uncommitted ones too", f.setChanged)
	flags.StringVar(&f.base, "base", "",
		"the git `REF` that --changed compares with (default: the CI event's base, or the main branch)")
	flags.StringArrayVar(&f.exclude, "exclude", nil,
		"leave out this `GLOB`, in place of the config's coverage.exclude; may be repeated")
	flags.BoolVar(&f.noDefaultExcludes, "no-default-excludes", false,
		"also "+verb+" stories, mocks, test helpers and the like")
	flags.BoolVar(&f.fresh, "fresh", false, "reuse no earlier result; on in CI, unless --cache-dir is given")
}

func (f *subjectFlags) setChanged(given string) (err error) {
	if f.changed, err = strconv.ParseBool(given); err != nil {
		return errors.New("it takes no value; " + f.baseAdvice(given))
	}
	return nil
}

func (f *subjectFlags) baseAdvice(ref string) string {
	return "to compare with a branch or commit, write: " + f.cmd.CommandPath() + " --changed --base " + ref
}

// subject returns a question with what the flags and the arguments say of it.
func (f *subjectFlags) subject(s *session, args []string) (q analysis.Question, err error) {
	q = analysis.Question{
		Project: s.selection, Changed: f.changed, Base: f.base, Exclude: s.Settings.CoverageExclude,
		NoDefaultExcludes: f.noDefaultExcludes, Fresh: f.fresh, OnProgress: s.showProgress,
	}
	if !f.cmd.Flags().Changed("fresh") {
		q.Fresh = freshByDefault(s.Settings.CacheDir)
	}
	if f.exclude != nil {
		q.Exclude = f.exclude
	}
	if q.Targets, err = s.locateTargets(args); err != nil {
		return q, err
	}
	for i, arg := range args {
		if f.changed && f.base == "" && looksLikeRef(s.Dir, q.Targets[i]) {
			return q, fmt.Errorf("%s is not a file or directory; %s", arg, f.baseAdvice(arg))
		}
	}
	return q, nil
}

// looksLikeRef tells Vitest's `--changed origin/main` from a mistyped file in a folder that exists.
func looksLikeRef(workingDir, target string) bool {
	missing := func(path string) bool {
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	}
	return missing(target) && (filepath.Dir(target) == workingDir || missing(filepath.Dir(target)))
}
