package draco

// skipMetadata reads past the metadata of the attributes and of the geometry.
func skipMetadata(s *stream) {
	for range s.readCount("attribute metadata count", len(s.unread)) {
		if s.shouldStop() {
			return
		}
		s.readVarint() // the unique ID of the attribute
		skipMetadataTree(s)
	}
	skipMetadataTree(s)
}

// skipMetadataTree reads past one tree of metadata. Its nodes are in preorder,
// so the number of pending nodes replaces a stack.
func skipMetadataTree(s *stream) {
	skipName := func() { s.readBytes(uint64(s.readByte())) }
	for pendingCount := int64(0); !s.shouldStop(); pendingCount-- {
		for range s.readCount("metadata entry count", len(s.unread)) {
			if s.shouldStop() {
				return
			}
			skipName()
			s.readBytes(s.readVarint())
		}
		pendingCount += int64(s.readCount("metadata child count", len(s.unread)))
		if pendingCount == 0 {
			return
		}
		skipName()
	}
}
