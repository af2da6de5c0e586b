package inputs

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"
)

// dialLimit is far more than the loopback interface takes to refuse.
const dialLimit = 250 * time.Millisecond

// SplitAddress splits HOST:PORT, in which an IPv6 host may lack its brackets. The path of a socket has no port.
func SplitAddress(address string) (host, port string) {
	at := strings.LastIndexByte(address, ':')
	if _, err := strconv.ParseUint(address[at+1:], 10, 16); at < 0 || err != nil {
		return address, ""
	}
	return strings.Trim(address[:at], "[]"), address[at+1:]
}

// IsLoopback reports whether a connection to the host stays on the loopback interface.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "" || host == "localhost" || (err == nil && (address.IsLoopback() || address.IsUnspecified()))
}

// OwnAddresses returns the machine's IP addresses.
func OwnAddresses() []netip.Addr {
	found, _ := net.InterfaceAddrs() // A machine that does not tell them tells no test either.
	var addresses []netip.Addr
	for _, each := range found {
		if prefix, err := netip.ParsePrefix(each.String()); err == nil {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses
}

func network() Digest { return Sum(fmt.Sprint(OwnAddresses())) }

// refusal connects as the test did, and sends nothing.
func refusal(address string) observation {
	host, port := SplitAddress(address)
	hosts := []string{host}
	switch {
	case !IsLoopback(host):
		return observation{digest: Sum("elsewhere"), untracked: true}
	case host == "" || host == "localhost":
		hosts = []string{"127.0.0.1", "::1"}
	}
	for _, each := range hosts {
		dialer := net.Dialer{Timeout: dialLimit}
		conn, err := dialer.DialContext(context.Background(), "tcp", net.JoinHostPort(each, port))
		if err == nil {
			conn.Close()
		}
		if err == nil || os.IsTimeout(err) {
			return observation{digest: Sum("listening"), untracked: true}
		}
	}
	return observation{digest: Sum("refused")}
}
