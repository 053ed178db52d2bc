package cloudrun

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// isReserved reports whether no secret can be mounted at a clean directory.
func isReserved(directory string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(directory, "/"), "/")
	return !path.IsAbs(directory) || slices.Contains([]string{"", "dev", "proc", "sys"}, top)
}

// exposing returns the mount that exposes a secret file, with all that it
// exposes and the file's index there. The mount is nil if there is none.
func (e *editor) exposing(container schema.Value, file string) (mount schema.Value, files []SecretBinding, index int, err error) {
	volumes := e.secretVolumes()
	for _, mount := range container.Items("volumeMounts") {
		if files, err = e.files(mount, volumes[mount.Str("name")]); err != nil {
			return schema.Value{}, nil, 0, err
		}
		if index = slices.IndexFunc(files, func(b SecretBinding) bool { return b.File == file }); index >= 0 {
			return mount, files, index, nil
		}
	}
	return schema.Value{}, nil, 0, nil
}

func (e *editor) bindFile(container schema.Value, b SecretBinding) error {
	directory := path.Dir(b.File)
	if b.File != path.Clean(b.File) || isReserved(directory) {
		return fmt.Errorf("%w: %s must be a clean, absolute path in a directory outside /dev, /proc and /sys", gcpcanon.ErrInvalid, doc.Quote(b.File))
	}
	mount, files, index, err := e.exposing(container, b.File)
	switch {
	case err != nil:
		return err
	case mount.Exists() && e.full(files[index].Ref) == b.Ref && files[index].Uncertain == b.Uncertain && (b.Mode == 0 || b.Mode == files[index].Mode):
		return nil
	case b.Uncertain:
		return fmt.Errorf("%w: the name of %s is uncertain; give its volume items", gcpcanon.ErrInvalid, doc.Quote(b.File))
	case !mount.Exists():
		if err := e.refuseOverlap(container, b.File); err != nil {
			return err
		}
		if mount, files, err = e.mountAt(container, directory); err != nil {
			return err
		}
		index = len(files)
	}
	for i, other := range files {
		if i != index && (e.full(other.Ref).Secret() != b.Ref.Secret() || other.Uncertain) {
			return fmt.Errorf("%w: %s holds %s, and a volume holds one secret; choose another directory",
				gcpcanon.ErrConflict, doc.Quote(mount.Str("mountPath")), other.Ref.Secret())
		}
	}
	source := e.ownVolume(mount).Get("secret")
	if source.Len("items") == 0 && len(files) > 0 {
		source.Append("items", doc.ObjectOf(doc.Text(path.Base(files[0].File)).As("path"), doc.Text("latest").As(e.version)))
	}
	if index == len(files) {
		source.Append("items", doc.ObjectOf(doc.Text(path.Base(b.File)).As("path")))
	}
	item := source.Items("items")[index]
	item.Set(e.version, doc.Text(b.Ref.version))
	if b.Mode != 0 && (b.Mode != defaultMode || item.Has("mode") || source.Has("defaultMode")) {
		item.Set("mode", doc.Int(int64(b.Mode)))
	}
	return e.point(source, e.volumeSecret, b.Ref.Secret())
}

// refuseOverlap refuses a new file whose path is a directory already, or leads
// through another file.
func (e *editor) refuseOverlap(container schema.Value, file string) error {
	volumes := e.secretVolumes()
	for _, mount := range container.Items("volumeMounts") {
		files, err := e.files(mount, volumes[mount.Str("name")])
		if err != nil {
			return err
		}
		if strings.HasPrefix(path.Clean(mount.Str("mountPath"))+"/", file+"/") || slices.ContainsFunc(files, func(other SecretBinding) bool {
			return strings.HasPrefix(file, other.File+"/") || strings.HasPrefix(other.File, file+"/")
		}) {
			return fmt.Errorf("%w: %s overlaps what is mounted at %s; choose another path", gcpcanon.ErrConflict, doc.Quote(file), doc.Quote(mount.Str("mountPath")))
		}
	}
	return nil
}

// mountAt returns the secret mount at a directory and what it exposes. It adds
// an empty one if nothing is mounted there.
func (e *editor) mountAt(container schema.Value, directory string) (schema.Value, []SecretBinding, error) {
	for _, mount := range container.Items("volumeMounts") {
		if path.Clean(mount.Str("mountPath")) != directory {
			continue
		}
		volume := e.secretVolumes()[mount.Str("name")]
		if !volume.Exists() {
			return schema.Value{}, nil, fmt.Errorf("%w: another volume is mounted at %s; choose another directory", gcpcanon.ErrConflict, doc.Quote(directory))
		}
		files, err := e.files(mount, volume)
		return mount, files, err
	}
	name := e.volumeName(directory)
	e.root.Get(e.pod...).Append("volumes", doc.ObjectOf(name.As("name"), doc.ObjectOf().As("secret")))
	return container.Append("volumeMounts", doc.ObjectOf(doc.Text(directory).As("mountPath"), name.As("name"))), nil, nil
}

// volumeName returns a name for a new volume that no other has.
func (e *editor) volumeName(directory string) doc.Node {
	names := newNamer(map[string]bool{})
	for name := range e.mountCounts() {
		names.taken[name] = true
	}
	for _, other := range e.volumes(e.root) {
		names.taken[other.Str("name")] = true
	}
	place := doc.Text(directory)
	return doc.Text(names.fresh("secret-" + schema.ShortHash(place.JSON())))
}

// mountCounts returns how often each volume is mounted, by name.
func (e *editor) mountCounts() map[string]int {
	counts := map[string]int{}
	holders := append(e.containers(e.root), e.root.Get(e.pod...).Items("sandboxes", "templates")...)
	for _, holder := range holders {
		for _, mount := range holder.Items("volumeMounts") {
			counts[mount.Str("name")]++
		}
	}
	return counts
}

// ownVolume returns the mount's volume, after giving it a copy if another
// mount shares it.
func (e *editor) ownVolume(mount schema.Value) schema.Value {
	if name := mount.Str("name"); e.mountCounts()[name] > 1 {
		own := e.volumeName(mount.Str("mountPath"))
		e.root.Get(e.pod...).AppendValue("volumes", e.secretVolumes()[name]).Set("name", own)
		mount.Set("name", own)
	}
	return e.secretVolumes()[mount.Str("name")]
}

func (e *editor) unbindFile(container schema.Value, file string) error {
	for {
		mount, files, index, err := e.exposing(container, path.Clean(file))
		if !mount.Exists() {
			return err
		}
		if len(files) > 1 {
			items := e.ownVolume(mount).Get("secret", "items")
			items.DeleteAt(index)
			continue
		}
		name, directory := mount.Str("name"), mount.Str("mountPath")
		removeFrom(container, "volumeMounts", func(m schema.Value) bool { return m.Str("name") == name && m.Str("mountPath") == directory })
		if e.mountCounts()[name] == 0 {
			removeFrom(e.root.Get(e.pod...), "volumes", func(volume schema.Value) bool { return volume.Str("name") == name })
		}
	}
}
