package broker_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// asVersion1 runs the broker that wrote version 1 of the folder.
func (r *rig) asVersion1(use func(*kfake.Cluster)) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(r.opts.Dir))
	must(r.t, err)
	defer cluster.Close()
	r.connect(cluster.ListenAddrs()[0])
	use(cluster)
}

func TestOpensAFolderOfVersion1(t *testing.T) {
	for name, tc := range map[string]struct {
		// laterStarts is what version 1 did at each start after all records had expired.
		laterStarts []func(*rig)
		want        []string
	}{
		"whose records have expired": {nil, []string{"3:new"}},
		"that began again at zero":   {[]func(*rig){func(*rig) {}}, []string{"3:new"}},
		"that took records after that": {
			[]func(*rig){func(r *rig) { r.produce(time.Now(), "unread") }}, []string{"3:unread", "4:new"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.asVersion1(func(cluster *kfake.Cluster) {
				r.createTopic("retention.ms", "3600000")
				r.produce(time.Now().AddDate(0, 0, -4), "a", "b", "c")
				r.commit("stage", 3)
				cluster.ApplyRetention()
			})
			for _, act := range tc.laterStarts {
				r.asVersion1(func(*kfake.Cluster) { act(r) })
			}
			r.start()
			r.produce(time.Now(), "new")
			r.start()
			r.expectGroupToRead("stage", tc.want...)
		})
	}
}

func TestUndoesACompactionThatVersion1DidNotFinish(t *testing.T) {
	r := newRig(t)
	r.asVersion1(func(*kfake.Cluster) {
		r.createTopic("cleanup.policy", "compact")
		r.produce(time.Now(), "a", "b")
	})
	must(t, os.CopyFS(r.opts.Dir+".snapshot", os.DirFS(r.opts.Dir)))
	must(t, os.RemoveAll(filepath.Join(r.opts.Dir, "partitions")))
	r.start()
	r.await("0:a", "1:b")
}

func TestVersion1RefusesAnUpgradedFolder(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "compact")
	r.stop()
	if cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(r.opts.Dir)); err == nil {
		cluster.Close()
		t.Error("it opened the folder, whose offsets it would get wrong")
	}
}
