package inputs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Yields holds digests of what the set-up hands to the tests. A record depends on these, not on what the set-up read to
// make them.
type Yields map[Input]Digest

// The yields that are of no one project or name.
var (
	// ThisSetup changes whenever an input of the set-up does, other than a time, and for every question if the set-up is
	// opaque.
	ThisSetup = Yield.Of("the set-up")
	// AmbientVariables are the set-up's changes to the variables that every test depends on.
	AmbientVariables = Yield.Of("a variable that the set-up sets for Node")
	// AlteredProcess is a global set-up's change to the config or to the working directory.
	AlteredProcess = Yield.Of("what the global set-up makes of the config")
	// VariableNames are the names of the variables that the set-up sets or deletes.
	VariableNames = Yield.Of("which variables the set-up sets")
)

// Node is the version of Node that the set-up was started in.
var Node = Yield.Of("the version of Node")

const configYield = "the resolved config"

// ResolvedConfig is a project's config as its tests get it.
func ResolvedConfig(project string) Input { return Yield.Of(configYield + of(project)) }

// Defined is a value in the `define` of a project's config.
func Defined(project, key string) Input { return Yield.Of(configYield + "'s " + key + of(project)) }

// Provided is a value that a project's tests get from inject.
func Provided(project, key string) Input { return Yield.Of("the provided value " + key + of(project)) }

// Variable is the set-up's change to a variable.
func Variable(name string) Input { return Yield.Of("the set-up's value for " + foldName(name)) }

func of(project string) string {
	if project == "" {
		return ""
	}
	return " of " + project
}

// SetConfigs takes in each project's resolved config, and the values that it defines.
func (y Yields) SetConfigs(env *Environment, configs map[string]string, defines map[string]map[string]string) {
	for project, text := range configs {
		y[ResolvedConfig(project)] = env.secret(text)
		for key, value := range defines[project] {
			if isSvelteKitsStartTime(key, value) {
				value = ""
			}
			y[Defined(project, key)] = env.secret(value)
		}
	}
}

// isSvelteKitsStartTime matches the version that SvelteKit gives an application that names none. It is another in each
// run, so no test can expect it, and every test that imports $app/environment reads it.
func isSvelteKitsStartTime(key, value string) bool {
	return key == "__SVELTEKIT_APP_VERSION__" && regexp.MustCompile(`^'\d{13}'(,|$)`).MatchString(value)
}

// SetValues replaces all that a global set-up can yield, and reports whether that changed any.
func (y Yields) SetValues(
	env *Environment,
	provided map[string]map[string]string,
	variables map[string]*string,
	altered string,
) bool {
	before := maps.Clone(y)
	maps.DeleteFunc(y, func(in Input, _ Digest) bool {
		return in != ThisSetup && in != Node && !strings.HasPrefix(string(in), string(Yield.Of(configYield)))
	})
	for project, values := range provided {
		for key, text := range values {
			y[Provided(project, key)] = env.secret(text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		digest := Sum(name)
		y[VariableNames] = y[VariableNames].And(digest)
		if value := variables[name]; value != nil {
			digest = digest.And(env.secret(*value))
		}
		y[Variable(name)] = digest
		if isAmbient(name) {
			y[AmbientVariables] = y[AmbientVariables].And(digest)
		}
	}
	if altered != "" {
		y[AlteredProcess] = env.secret(altered)
	}
	return !maps.Equal(before, y)
}
