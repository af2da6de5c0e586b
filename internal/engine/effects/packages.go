package effects

import (
	"slices"
	"strings"
)

// names is a list of packages. One that ends in "*" stands for all whose names start so.
type names []string

func (list names) has(name string) bool {
	return slices.ContainsFunc(list, func(each string) bool {
		prefix, isPrefix := strings.CutSuffix(each, "*")
		return name == each || (isPrefix && strings.HasPrefix(name, prefix))
	})
}

var (
	// toolchain is the driver, Vitest, Vite and what they are made of. What these read for themselves is known from the
	// facts that they report.
	toolchain = names{
		"vitest-mcp", "vitest", "@vitest/*", "vite", "vite-node", "rolldown", "rolldown-vite", "esbuild", "std-env",
		"tinypool", "tinyrainbow", "tinyexec", "debug", "obug", "picocolors", "supports-color", "istanbul-*",
		"test-exclude", "v8-to-istanbul", "ast-v8-to-istanbul", "detect-libc", "make-dir", "magicast", loader,
		"vite-plus", "@voidzero-dev/vite-plus-*",
	}
	// bundlers start programs and threads only for their own work, whoever calls them. On Windows, Vite asks for the
	// network drives, and Rollup asks another Node which system it runs on.
	bundlers = names{"vite", "rolldown-vite", "esbuild", "rollup"}
	globbers = names{"fdir", "tinyglobby"}
	// configFinders list every directory, but only to find tsconfig files.
	configFinders = names{"tsconfck", "vite-tsconfig-paths"}
	// compilers are add-ons whose input is the text that they are handed, or that declare what else they read. Their
	// builds are effects of their own.
	compilers = names{
		"@voidzero-dev/vite-plus-*",
		"rolldown", "@rolldown/*", "rollup", "@rollup/*", "@swc/*", "@oxc-*", "oxc-*", "lightningcss*",
		"@tailwindcss/oxide*", "fsevents", "@parcel/watcher*", "@bruits/satteri*", "@astrojs/compiler*",
	}
	// calculators are add-ons that reach no file, process or socket, and do not read the date.
	calculators = names{
		"bcrypt", "argon2", "@node-rs/bcrypt*", "@node-rs/argon2*", "@node-rs/xxhash*", "@node-rs/crc32*", "keccak",
		"secp256k1", "sodium-native", "bufferutil", "utf-8-validate", "re2", "@msgpackr-extract/*", "@cbor-extract/*",
		"@napi-rs/snappy*", "@mongodb-js/zstd", "@rollup/rollup-*", "@oxc-parser/*",
	}
	// spawners copy the variables only to hand them to a process, whose own reads then count.
	spawners = names{spawner, "execa", "npm-run-path", "cross-spawn", "nano-spawn", "tinyexec"}
	// debuggers list the variables only to find those that start with DEBUG_.
	debuggers = names{"debug", "obug"}
	// browserDrivers serve a project in browser mode, of which nothing is reused.
	browserDrivers = names{"playwright", "playwright-core", "webdriverio", "webdriver", "@wdio/*", "@puppeteer/*"}
	// timekeepers read the date to stamp or to time their own work, and hand it to no test: Vitest, DOM environments,
	// UI frameworks, loggers, and lodash, which times its own functions.
	timekeepers = names{
		"vitest-mcp", "vitest", "@vitest/*", "vite", "vite-node", "tinypool", "tinybench",
		"jsdom", "happy-dom", "@edge-runtime/*", "@asamuzakjp/*", "nwsapi", "@testing-library/*",
		"react", "react-dom", "scheduler", "preact", "vue", "@vue/*", "svelte", "solid-js", "@angular/core", "zone.js",
		"debug", "obug", "pino", "pino-*", "winston", "logform", "bunyan", "consola", "morgan", "loglevel",
		"thread-stream", "sonic-boom", "execa", "next", "lodash", "lodash-es", "lodash.*",
	}
)

func (e Effect) isToolchains() bool {
	return len(e.By) > 0 && !slices.ContainsFunc(e.By, func(name string) bool { return !toolchain.has(name) })
}

// readsDateForItself reports whether a read of the clock stays within Node or one of the timekeepers.
func (e Effect) readsDateForItself() bool {
	return e.Target == "" && (e.caller() == "" || e.caller() == loader || timekeepers.has(e.caller()))
}

// through names the package that an effect went through, if it was not the project's own code.
func (e Effect) through() string {
	if caller := e.caller(); caller != "" && caller != project && caller != loader {
		return " (through " + caller + ")"
	}
	return ""
}
