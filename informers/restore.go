package informers

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hpa-doctor/internal/snapshot"
)

// After etcd is restored from a backup, the server accepts a watch from a revision that it has lost, and
// says nothing of what was undone. So a watch that broke off first makes sure that its history still stands.

var errRestored = errors.New("the cluster has gone back to an earlier state")

// verifyHistory returns errRestored if a watch must not resume from a revision.
// Otherwise it returns the server's present revision, if it had to read that.
func (w *watch) verifyHistory(ctx context.Context, revision string) (present string, err error) {
	restores, newest, lastEnd := w.position.beginRequest()
	switch {
	case restores != w.watcher.restores.Load():
		return "", errRestored
	case w.source == 0: // a custom kind may come from a server that numbers its revisions in any way
		return "", nil
	case lastEnd == justListed, lastEnd == endedOnTime && !w.isUncached():
		return "", nil
	}
	present, stands, err := w.historyStands(ctx, revision, newest)
	if err == nil && !stands {
		w.watcher.noteRestore(restores)
		return "", errRestored
	}
	return present, err
}

// historyStands reads one object: the last that was seen to change.
func (w *watch) historyStands(ctx context.Context, revision string, newest write) (string, bool, error) {
	key, want := newest.key, newest.revision
	if newest.deleted {
		want = ""
	}
	if key.Name == "" { // nothing has been seen, and the answer for any name has the revision
		key = snapshot.Key{Namespace: cmp.Or(w.namespace, metav1.NamespaceDefault), Name: "hpa-doctor"}
	}
	present, got, err := w.readVersion(ctx, key, "")
	switch {
	case err != nil || isOlder(present, revision):
		return present, false, err
	case got == want || newest.key.Name == "":
		return present, true, nil
	}
	// Either it has changed since, or a restored etcd has already counted past the old revision.
	_, got, err = w.readVersion(ctx, key, revision)
	return present, got == want, err
}

// readVersion reads an object at a revision, or ("") now. It returns
// that revision, and the object's resource version or "" if it is absent.
func (w *watch) readVersion(ctx context.Context, key snapshot.Key, at string) (revision, version string, err error) {
	options := metav1.ListOptions{FieldSelector: named(key.Name)} // the roles allow list, and not get
	if at != "" {
		options.ResourceVersion, options.ResourceVersionMatch = at, metav1.ResourceVersionMatchExact
	}
	if w.clusterScoped {
		key.Namespace = ""
	}
	var list runtime.Object
	err = within(ctx, w.watcher.clients.timeout, func(ctx context.Context) (err error) {
		list, err = w.client(key.Namespace).ListWithContext(ctx, options)
		return err
	})
	if err != nil {
		return "", "", err
	}
	accessor := meta.NewAccessor()
	err = meta.EachListItem(list, func(object runtime.Object) (err error) {
		version, err = accessor.ResourceVersion(object)
		return err
	})
	if err != nil {
		return "", "", err
	}
	revision, err = accessor.ResourceVersion(list)
	return revision, version, err
}

// noteRestore has every watch list again, since not each of them can tell. Of those that can, the first counts.
func (w *Watcher) noteRestore(known int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.restores.CompareAndSwap(known, known+1) {
		w.options.Logger.Warn("The cluster has gone back to an earlier state, as when etcd is restored. Listing it again.")
		w.interrupt()
	}
}
