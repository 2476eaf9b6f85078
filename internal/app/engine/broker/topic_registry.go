package broker

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pricetide/pricetide/internal/app/engine/broker/commitlog"
)

const (
	topicsFile       = "topics.json"
	partitionsFolder = "partitions"
	maxPartitions    = 1024
	topicIDBytes     = 16
)

// topicName is Kafka's rule, which also makes a name safe as part of a path.
var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// partition names one log.
type partition struct {
	topic string
	id    int32
}

// topic is never changed once it is in the registry, so it is read without a lock.
type topic struct {
	Name       string      `json:"name"`
	ID         []byte      `json:"id"`
	Partitions int32       `json:"partitions"`
	Configs    topicConfig `json:"configs,omitempty"`

	logs []*commitlog.Log
}

// topicList is what topicsFile holds.
type topicList struct {
	Topics []topic `json:"topics"`
}

// topicRegistry holds the topics and their logs. It is safe for concurrent use.
type topicRegistry struct {
	dir        string
	logOptions commitlog.Options

	mu     sync.RWMutex
	byName map[string]topic
}

func openTopics(dir string, logOptions commitlog.Options) (*topicRegistry, error) {
	saved, err := readJSON[topicList](filepath.Join(dir, topicsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r := &topicRegistry{dir: dir, logOptions: logOptions, byName: map[string]topic{}}
	for _, t := range saved.Topics {
		if len(t.ID) != topicIDBytes {
			err = fmt.Errorf("%w: %s gives no id for topic %s", ErrDamaged, topicsFile, t.Name)
		} else {
			t.logs, err = r.openLogs(t)
		}
		if err != nil {
			return nil, errors.Join(err, r.close())
		}
		r.byName[t.Name] = t
	}
	return r, nil
}

func (r *topicRegistry) openLogs(t topic) ([]*commitlog.Log, error) {
	logs := make([]*commitlog.Log, t.Partitions)
	for id := range t.Partitions {
		log, err := commitlog.Open(r.folderOf(partition{t.Name, id}), r.logOptions)
		if err != nil {
			return nil, err
		}
		logs[id] = log
	}
	return logs, nil
}

func (r *topicRegistry) folderOf(p partition) string {
	return filepath.Join(r.dir, partitionsFolder, p.topic+"-"+strconv.Itoa(int(p.id)))
}

func (r *topicRegistry) get(name string) (topic, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	t, exists := r.byName[name]
	if !exists {
		return t, kerr.UnknownTopicOrPartition
	}
	return t, nil
}

func (r *topicRegistry) log(p partition) (*commitlog.Log, error) {
	t, err := r.get(p.topic)
	if err != nil || p.id < 0 || p.id >= t.Partitions {
		return nil, kerr.UnknownTopicOrPartition
	}
	return t.logs[p.id], nil
}

// all returns the topics in order of name.
func (r *topicRegistry) all() []topic {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return inOrder(r.byName)
}

func inOrder(byName map[string]topic) []topic {
	topics := make([]topic, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		topics = append(topics, byName[name])
	}
	return topics
}

func (r *topicRegistry) partitions() iter.Seq2[partition, *commitlog.Log] {
	return func(yield func(partition, *commitlog.Log) bool) {
		for _, t := range r.all() {
			for id, log := range t.logs {
				if !yield(partition{t.Name, int32(id)}, log) {
					return
				}
			}
		}
	}
}

func (t topic) validate() error {
	switch {
	case !topicName.MatchString(t.Name):
		return fmt.Errorf("%w: use up to 249 letters, digits, dots, dashes and underscores", kerr.InvalidTopicException)
	case t.Partitions < 1 || t.Partitions > maxPartitions:
		return fmt.Errorf("%w: choose from 1 to %d", kerr.InvalidPartitions, maxPartitions)
	}
	_, err := t.Configs.policy()
	return err
}

// create adds a valid topic, and returns its new id.
func (r *topicRegistry) create(t topic) (id []byte, err error) {
	t.ID = make([]byte, topicIDBytes)
	rand.Read(t.ID)
	return t.ID, r.change(func(byName map[string]topic) error {
		if _, exists := byName[t.Name]; exists {
			return kerr.TopicAlreadyExists
		}
		t.logs, err = r.openLogs(t)
		byName[t.Name] = t
		return err
	})
}

// configure replaces a topic's settings with what edit makes of a copy of them.
func (r *topicRegistry) configure(name string, edit func(topicConfig) error) error {
	return r.change(func(byName map[string]topic) error {
		t, exists := byName[name]
		if !exists {
			return kerr.UnknownTopicOrPartition
		}
		t.Configs = t.Configs.clone()
		byName[name] = t
		return edit(t.Configs)
	})
}

// delete removes a topic. Its records go first, so that a later topic of the same name cannot inherit them.
func (r *topicRegistry) delete(name string) error {
	return r.change(func(byName map[string]topic) error {
		t, exists := byName[name]
		if !exists {
			return kerr.UnknownTopicOrPartition
		}
		delete(byName, name)
		var err error
		for _, log := range t.logs {
			err = errors.Join(err, log.Delete())
		}
		return err
	})
}

// change edits a copy of the topics, which takes their place once it is on disk.
func (r *topicRegistry) change(edit func(byName map[string]topic) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	edited := maps.Clone(r.byName)
	if err := edit(edited); err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(r.dir, topicsFile), topicList{Topics: inOrder(edited)}); err != nil {
		return err
	}
	r.byName = edited
	return nil
}

func (r *topicRegistry) close() (err error) {
	for _, log := range r.partitions() {
		err = errors.Join(err, log.Close())
	}
	return err
}
