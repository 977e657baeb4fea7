package gltf

import (
	"bytes"
	"encoding/base64"
	"errors"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
)

// payloadChunkLength is the number of bytes that are decoded between two checks of the
// context. It is a multiple of base64's group length, 4.
const payloadChunkLength = 64 << 10

// decodeDataURI returns the content of a data URI.
func decodeDataURI(allocator *budget.Allocator, uri schema.URI) ([]byte, error) {
	const base64Suffix = ";base64"
	header, payload, _ := bytes.Cut(uri, []byte(","))
	if !scan.EqualsKeyword(header[max(len(header)-len(base64Suffix), 0):], base64Suffix) {
		return unescapePayload(allocator, payload, false), nil
	}
	if scan.ContainsAny(payload, "%", "\r", "\n") {
		payload = unescapePayload(allocator, payload, true)
		defer allocator.Free(payload)
	}
	payload = bytes.TrimRight(payload, "=")
	content := allocator.Make[byte](base64.RawStdEncoding.DecodedLen(len(payload)))[:0]
	for offset := 0; offset < len(payload); offset += payloadChunkLength {
		allocator.CheckContext()
		var err error
		content, err = base64.RawStdEncoding.AppendDecode(content, payload[offset:min(offset+payloadChunkLength, len(payload))])
		if position, ok := errors.AsType[base64.CorruptInputError](err); ok {
			return nil, position + base64.CorruptInputError(offset)
		}
	}
	return content, nil
}

// unescapePayload returns a copy of payload with its percent escapes decoded.
func unescapePayload(allocator *budget.Allocator, payload []byte, removeNewlines bool) []byte {
	const escapeLength = len("%00")
	unescaped := allocator.Make[byte](len(payload))[:0]
	for len(payload) > 0 {
		allocator.CheckContext()
		length := min(len(payload), payloadChunkLength)
		if i := bytes.LastIndexByte(payload[:length], '%'); length < len(payload) && i > length-escapeLength {
			length = i
		}
		for _, c := range []byte(resolve.UnescapeURI(string(payload[:length]))) {
			if !removeNewlines || c != '\r' && c != '\n' {
				unescaped = append(unescaped, c)
			}
		}
		payload = payload[length:]
	}
	return unescaped
}
