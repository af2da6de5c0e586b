package project

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inspect"
)

// ErrEmptyTarget keeps an unset shell variable from widening a question to the whole project.
var ErrEmptyTarget = errors.New(`a target is empty; give a file or directory, or "." for the working directory`)

// RunTargets locates the targets of a run, and takes the line off each FILE:LINE. A file that another target names
// whole has no lines.
func (p Project) RunTargets(given []string) (targets []string, lines map[string][]int, err error) {
	var whole []string
	lines = map[string][]int{}
	for _, each := range given {
		name, numbers := splitLines(each)
		if name == "" {
			return nil, nil, ErrEmptyTarget
		}
		target, err := p.Locate(name)
		if err != nil {
			return nil, nil, err
		}
		targets = append(targets, target)
		if file := filepath.ToSlash(fspath.Resolve(target)); numbers != nil {
			lines[file] = append(lines[file], numbers...)
		} else {
			whole = append(whole, file)
		}
	}
	maps.DeleteFunc(lines, func(file string, _ []int) bool {
		return slices.ContainsFunc(whole, func(target string) bool { return fspath.Within(target, file) })
	})
	return targets, lines, nil
}

// splitLines reads a place as a reply prints it, FILE:4 or FILE:4,19, or with a column, as Vitest does.
func splitLines(place string) (file string, lines []int) {
	match := regexp.MustCompile(`^(.+?):([1-9]\d{0,8}(?:,[1-9]\d{0,8})*)(?::\d+)?$`).FindStringSubmatch(place)
	if match == nil {
		return place, nil
	}
	for number := range strings.SplitSeq(match[2], ",") {
		line, _ := strconv.Atoi(number) // The pattern admits only numbers that fit.
		lines = append(lines, line)
	}
	return match[1], lines
}

// Inspect plans for values at lines of the project's files: see [inspect.New].
func (p Project) Inspect(requests []string, readOnly bool) (inspect.Plan, error) {
	return inspect.New(requests, func(name string) (file, text string, err error) {
		if file, err = p.Locate(name); err != nil {
			return "", "", err
		}
		if file = fspath.Resolve(file); !fspath.IsFile(file) {
			return "", "", fmt.Errorf("%s is not a file", file)
		}
		content, err := textfile.Read(file, analysis.MostSourceBytes)
		return filepath.ToSlash(file), string(content), err
	}, readOnly)
}
