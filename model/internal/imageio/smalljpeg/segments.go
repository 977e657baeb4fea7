package smalljpeg

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

// The markers that are interpreted.
const (
	baselineFrame      = 0xc0
	extendedFrame      = 0xc1
	progressiveFrame   = 0xc2
	huffmanTables      = 0xc4
	firstRestart       = 0xd0
	endOfImage         = 0xd9
	startOfScan        = 0xda
	quantizationTables = 0xdb
	restartInterval    = 0xdd
)

// A segmentReader is the unread bytes of a file.
type segmentReader []byte

// readMarker skips to the next marker and returns it. It returns io.EOF if there is none.
func (r *segmentReader) readMarker() (byte, error) {
	for {
		i := bytes.IndexByte(*r, 0xff)
		if i < 0 || i+1 == len(*r) {
			return 0, io.EOF
		}
		*r = (*r)[i+1:]
		if marker := (*r)[0]; marker != 0 && marker != 0xff {
			*r = (*r)[1:]
			return marker, nil
		}
	}
}

// readSegment returns the next marker and its payload, or io.EOF if there is no marker.
func (r *segmentReader) readSegment() (marker byte, payload []byte, err error) {
	marker, err = r.readMarker()
	if err != nil || firstRestart <= marker && marker <= endOfImage {
		return marker, nil, err
	}
	if len(*r) < 2 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	length := int(binary.BigEndian.Uint16(*r))
	if length < 2 || length > len(*r) {
		return 0, nil, io.ErrUnexpectedEOF
	}
	payload, *r = (*r)[2:length], (*r)[length:]
	return marker, payload, nil
}

// A Structure describes the segments of a file.
type Structure struct {
	// ScanCount is the number of scans.
	ScanCount int
	// HasRestarts reports that the file defines a restart interval.
	HasRestarts bool
	// IsTruncated reports that the file ends before its last scan. A file that lacks only
	// its end-of-image marker is not truncated.
	IsTruncated bool
}

// ReadStructure reads the segments of a file of any color model, without decoding its scans.
func ReadStructure(data []byte) (s Structure) {
	var isProgressive bool
	var missing [256]uint64 // by component ID, the coefficients whose last bit has not been coded
	for r := segmentReader(data); ; {
		marker, payload, err := r.readSegment()
		switch {
		case err != nil:
			s.IsTruncated = s.ScanCount == 0 || missing != [256]uint64{}
			return s
		case marker == endOfImage:
			return s
		case isFrameMarker(marker):
			isProgressive = marker == progressiveFrame
			for i := frameHeaderBytes; i < len(payload); i += 3 {
				missing[payload[i]] = math.MaxUint64
			}
		case marker == restartInterval:
			s.HasRestarts = s.HasRestarts || !bytes.Equal(payload, []byte{0, 0})
		case marker == startOfScan && len(payload) > 3:
			s.ScanCount++
			selection, completed := payload[len(payload)-3:], uint64(math.MaxUint64)
			if isProgressive {
				completed = completed << selection[0] &^ (completed << selection[1] << 1)
			}
			for i := 1; i < len(payload)-3 && (!isProgressive || selection[2]&15 == 0); i += 2 {
				missing[payload[i]] &^= completed
			}
		}
	}
}

func isFrameMarker(marker byte) bool {
	return marker == baselineFrame || marker == extendedFrame || marker == progressiveFrame
}
