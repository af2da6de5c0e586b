// Package vitest is a project's own Vitest as a Go value: how it is found, the driver that hosts it,
// the protocol that the two speak, and the results that come back.
package vitest
