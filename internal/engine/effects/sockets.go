package effects

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// sockets holds the addresses at which an actor listened, and what came of its connections.
type sockets struct{ byKind map[Kind][]string }

func (s *sockets) noteSocket(e Effect) {
	if s.byKind == nil {
		s.byKind = map[Kind][]string{}
	}
	s.byKind[e.Kind] = append(s.byKind[e.Kind], e.Target)
}

// needsNoLookup reports whether Node finds a host's address without asking anyone.
func needsNoLookup(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil || inputs.IsLoopback(host)
}

// isOwnAddress reports whether a connection to the address leads to a server of the actor's.
func (a *actor) isOwnAddress(address string) bool {
	host, port := inputs.SplitAddress(address)
	return slices.ContainsFunc(a.byKind[Listen], func(own string) bool {
		ownHost, ownPort := inputs.SplitAddress(own)
		if own == address || port == "" || port != ownPort {
			return own == address
		}
		ip, _ := netip.ParseAddr(host) // A name is none of the machine's addresses.
		listensEverywhere := ownHost == "::" || ownHost == "0.0.0.0"
		return (inputs.IsLoopback(host) && inputs.IsLoopback(ownHost)) ||
			(listensEverywhere && slices.Contains(a.Addresses, ip))
	})
}

// wasRefused reports whether a port of this machine had nothing behind it, which can be checked again.
func (a *actor) wasRefused(address string) bool {
	host, port := inputs.SplitAddress(address)
	return port != "" && inputs.IsLoopback(host) && slices.Contains(a.byKind[Refused], address) &&
		!slices.Contains(a.byKind[Accepted], address)
}
