package resolve

import (
	"io/fs"
	"os"
	"slices"
	"sync"
)

// A listing maps the folded name of each entry of a directory to its name.
type listing map[string]string

// maxCacheEntries is the maximum number of directories in a Cache.
const maxCacheEntries = 16

// A Cache holds the listings of recently searched directories. The zero value is empty.
// It is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries []cacheEntry // the newest is last
}

type cacheEntry struct {
	directory fs.FileInfo
	names     listing
}

// find returns the listing of a directory, or nil. c may be nil.
func (c *Cache) find(directory fs.FileInfo) listing {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range slices.Backward(c.entries) {
		if os.SameFile(entry.directory, directory) {
			return entry.names
		}
	}
	return nil
}

// add stores the listing of a directory, and evicts the oldest if c is full. c may be nil.
func (c *Cache) add(directory fs.FileInfo, names listing) {
	// A small directory is fast to list again, and would only evict a large one.
	const minNameCount = 32
	// SameFile identifies only directories of the operating system.
	if c == nil || len(names) < minNameCount || !os.SameFile(directory, directory) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = slices.DeleteFunc(c.entries, func(entry cacheEntry) bool { return os.SameFile(entry.directory, directory) })
	if len(c.entries) == maxCacheEntries {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, cacheEntry{directory, names})
}

// listDirectory returns the listing of a directory, which is empty if it cannot be read.
func (r *Resolver) listDirectory(directory string) listing {
	names, ok := r.listings[directory]
	if !ok {
		names = r.readListing(directory)
		// A cached listing is counted too, so that a load does not depend on earlier loads.
		const bytesPerName = 160
		r.Scratch.Reserve(bytesPerName * int64(1+len(names)))
		if r.listings == nil {
			r.listings = map[string]listing{}
		}
		r.listings[directory] = names
	}
	return names
}

// readListing returns the listing of a directory from the Cache or the file system.
func (r *Resolver) readListing(directory string) listing {
	info, err := fs.Stat(r.FS, directory)
	if err != nil || !info.IsDir() {
		return nil
	}
	if names := r.Cache.find(info); names != nil {
		return names
	}
	names := listing{}
	for _, name := range readNames(r.FS, directory) {
		// Of names with the same key, the greatest is chosen, so their order does not matter.
		key := FoldName(name)
		names[key] = max(names[key], name)
	}
	r.Cache.add(info, names)
	return names
}

// readNames returns the names in a directory that can be read, in any order.
func readNames(fsys fs.FS, directory string) (names []string) {
	if file, err := fsys.Open(directory); err == nil {
		defer CloseInput(file)
		if file, ok := file.(*os.File); ok {
			names, _ = file.Readdirnames(0) // In an os.Root, ReadDir would stat every entry.
			return names
		}
	}
	entries, _ := fs.ReadDir(fsys, directory)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
