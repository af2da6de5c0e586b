package inputs

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Digest stands for a value. The zero Digest stands for one that is not known, and equals no other.
type Digest uint64

// Sum returns the digest of a sequence of texts.
func Sum[T ~string | ~[]byte](parts ...T) Digest {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		hash.Write([]byte(part))
	}
	return digestOf(hash.Sum(nil))
}

func digestOf(sum []byte) Digest { return Digest(binary.BigEndian.Uint64(sum)) | 1 }

// And returns the digest of the pair.
func (d Digest) And(other Digest) Digest {
	var pair [16]byte
	binary.BigEndian.PutUint64(pair[:], uint64(d))
	binary.BigEndian.PutUint64(pair[8:], uint64(other))
	sum := sha256.Sum256(pair[:])
	return digestOf(sum[:])
}

func (d Digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

// Seen is an input with the digest that it had when it was used.
type Seen struct {
	Input  Input
	Digest Digest
}

// Unsettled returns an input whose digest is not known, or "".
func Unsettled(seen []Seen) Input {
	for _, s := range seen {
		if s.Digest == 0 {
			return s.Input
		}
	}
	return ""
}
