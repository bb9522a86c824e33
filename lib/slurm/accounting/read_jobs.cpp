#include "private_summaries.hpp"
#include "readers.hpp"
#include "request.hpp"
#include "slices.hpp"

#include <set>
#include <utility>

namespace burro::accounting {
namespace {

using slurm::Database;
using Visit = std::function<Next(JobRecord&)>;
using Filter = std::function<bool(const SlurmJob&)>;
using RecordKey = std::pair<std::uint64_t, std::string>;

// From 200 ids on, MySQL estimates instead of looking in its indexes (eq_range_index_dive_limit), and scans the table.
constexpr std::size_t ids_in_a_request = 150;

RecordKey key_of(const SlurmJob& job) {
    return {job.db_index, std::string(or_empty(job.cluster))};
}

/// The jobs whose steps one request fetches.
struct StepBatch {
    std::vector<Selector> selectors;
    std::set<RecordKey> records;

    void add(const SlurmJob& job) {
        // One task's id is also its array's, and would select them all.
        const bool names_array = job.jobid == job.array_job_id;
        selectors.push_back({job.jobid, names_array ? job.array_task_id : NO_VAL});
        records.insert(key_of(job));
    }
};

class Reading {
public:
    Reading(const JobQuery& query, const Visit& visit, std::unique_ptr<Database> database)
        : m_query(query), m_visit(visit), m_site(*database, query), m_make_record(m_site, query.fields),
          m_readers(std::move(database)) {}

    void run() {
        if (!m_query.ids.empty()) {
            read_ids(m_query.ids, m_query.since, [this](const SlurmJob& job) {
                // A task's own id and its array's may be in different requests.
                const std::scoped_lock lock(m_mutex);
                return m_seen.insert(key_of(job)).second;
            });
        } else if (m_query.since && m_query.states.empty()) {
            m_readers.add([this](const Database& database) { read_period(database); });
        } else {
            m_readers.add([this](const Database& database) {
                deliver(Request(m_query, m_site).send(database), [](const SlurmJob&) { return true; });
            });
        }
        m_readers.run();
        // The tasks that wait for an array's limit ("%2") are not eligible, so no period holds them.
        if (!m_running_arrays.empty() && m_until >= m_began) {
            read_ids({m_running_arrays.begin(), m_running_arrays.end()}, m_began,
                     [](const SlurmJob& job) { return job.array_task_str != nullptr && job.eligible == INFINITE; });
            m_readers.run();
        }
    }

private:
    void read_ids(const std::vector<JobId>& ids, std::optional<Timestamp> since, const Filter& belongs) {
        std::vector<Selector> batch;
        for (std::size_t left = ids.size(); left-- > 0;) {
            batch.push_back({raw(ids[left])});
            if (batch.size() == ids_in_a_request || left == 0) {
                m_readers.add([=, this, jobs = std::exchange(batch, {})](const Database& database) {
                    Request request(m_query, m_site);
                    request.set_period(since.value_or(Timestamp{}), m_query.until.value_or(Timestamp{}));
                    request.only(jobs);
                    deliver(request.send(database), belongs);
                });
            }
        }
    }

    /// The newest slice takes all that had not ended before it. Each older one takes the jobs that ended in it.
    void read_period(const Database& database) {
        // Slices must not get around the site's MaxQueryTimeRange, so slurmdbd sees the whole period first.
        Request whole(m_query, m_site);
        whole.only_nobodys();
        whole.send(database);

        const auto present = now() + Seconds{1};
        m_until = m_query.until.value_or(present);
        m_slicer.emplace(Slice{*m_query.since, std::min(m_until, present)});
        const Timestamp newest = m_slicer->done() ? *m_query.since : m_slicer->next().since;
        for (unsigned reader = 1; reader < Readers::count(); ++reader) {
            add_next_slice();
        }
        Request request(m_query, m_site);
        request.set_period(newest, m_until);
        deliver(request.send(database), [this](const SlurmJob& job) {
            if (job.array_job_id != 0 && (job.state == JOB_RUNNING || job.state == JOB_SUSPENDED)) {
                m_running_arrays.insert(JobId{job.array_job_id});
            }
            return true;
        });
        add_next_slice();
    }

    void add_next_slice() {
        const std::scoped_lock lock(m_mutex);
        if (!m_slicer->done()) {
            m_readers.add([this, slice = m_slicer->next()](const Database& database) {
                read_slice(database, slice);
                add_next_slice();
            });
        }
    }

    void read_slice(const Database& database, Slice slice) {
        Request request(m_query, m_site);
        request.set_period(slice.since, slice.until);
        request.only_ended();
        slurm::OwnedList<SlurmJob> jobs(nullptr);
        try {
            jobs = request.send(database);
        } catch (const slurm::DatabaseRefusal& refusal) {
            const auto middle = slice.since + (slice.until - slice.since) / 2;
            if (refusal.code != ESLURM_RESULT_TOO_LARGE || middle == slice.since) {
                throw;
            }
            read_slice(database, {middle, slice.until});
            read_slice(database, {slice.since, middle});
            return;
        }
        {
            const std::scoped_lock lock(m_mutex);
            m_slicer->learn(slice, static_cast<std::size_t>(slurm_list_count(jobs.get())));
        }
        deliver(jobs, [&](const SlurmJob& job) {
            const bool was_eligible = job.eligible != 0 && Timestamp{Seconds{job.eligible}} < m_until;
            return was_eligible && Timestamp{Seconds{job.end}} < slice.until;
        });
    }

    JobRecord record_of(SlurmJob& job, Steps steps, std::map<const SlurmJob*, std::string>& summaries) const {
        JobRecord record = m_make_record(job, steps);
        if (const auto summary = summaries.find(&job); summary != summaries.end()) {
            record.admin_comment = std::move(summary->second);
        }
        return record;
    }

    void deliver(const slurm::OwnedList<SlurmJob>& jobs, const Filter& belongs) {
        auto summaries = m_private_summaries.of(jobs);
        StepBatch batch;
        for (auto* job : jobs.items()) {
            if (!belongs(*job)) {
                continue;
            }
            auto record = record_of(*job, Steps::left_out, summaries);
            if (m_visit(record) == Next::done) {
                continue;
            }
            if (!record.start) {
                record.steps.emplace();
                m_visit(record);
                continue;
            }
            batch.add(*job);
            if (batch.selectors.size() == ids_in_a_request) {
                read_steps(std::exchange(batch, {}));
            }
        }
        if (!batch.selectors.empty()) {
            read_steps(std::move(batch));
        }
    }

    /// By id, because slurmdbd leaves out the steps that lie outside a request's period.
    void read_steps(StepBatch wanted) {
        m_readers.add([this, batch = std::move(wanted)](const Database& database) {
            Request request(m_query.clusters, Steps::included);
            request.only(batch.selectors);
            const auto jobs = request.send(database);
            auto summaries = m_private_summaries.of(jobs);
            for (auto* job : jobs.items()) {
                if (batch.records.contains(key_of(*job))) {
                    auto record = record_of(*job, Steps::included, summaries);
                    m_visit(record);
                }
            }
        });
    }

    const JobQuery& m_query;
    const Visit& m_visit;
    Site m_site;
    RecordMaker m_make_record;
    PrivateSummaries m_private_summaries;
    Readers m_readers;
    Timestamp m_began = now();
    Timestamp m_until;
    std::set<JobId> m_running_arrays;
    std::mutex m_mutex;
    std::optional<Slicer> m_slicer;
    std::set<RecordKey> m_seen;
};

} // namespace

void read_jobs(const JobQuery& query, const Visit& visit) {
    Reading(query, visit, std::make_unique<Database>()).run();
}

std::vector<JobRecord> read_job(JobId id) {
    std::mutex mutex;
    std::vector<JobRecord> runs;
    read_jobs({.ids = {id}}, [&](JobRecord& run) {
        if (!run.steps) {
            return Next::read_steps;
        }
        const std::scoped_lock lock(mutex);
        runs.push_back(std::move(run));
        return Next::done;
    });
    std::ranges::sort(runs, {}, [](const JobRecord& run) { return std::pair(run.submit, run.id); });
    return runs;
}

} // namespace burro::accounting
