// Slurm's MailProg. slurmctld runs it as SlurmUser, for at most 120 s, and logs what it prints if it fails.

#include "body.hpp"
#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/users.hpp"
#include "burro/report/lookup.hpp"
#include "burro/report/mail.hpp"
#include "burro/report/sendmail.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/session.hpp"

#include <cstdlib>

namespace burro {
namespace {

constexpr const char* usage = "Usage: burro-mail -s SUBJECT RECIPIENTS\nSlurm runs it as its MailProg.";

void mail_about_job(const std::string& subject, std::string_view addresses) {
    // slurmctld gives no PATH.
    ::setenv("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", 1);
    slurm::initialise();
    const auto pool = pool_for_reports(or_empty(std::getenv("SLURM_JOB_PARTITION")));
    const auto policy = pool ? pool->policy.mail : Policy::Mail{};
    auto domains = policy.domains;
    if (const auto own = slurm::local_settings().mail_domain; !own.empty()) {
        domains.push_back(own);
    }
    auto recipients =
        check_recipients(addresses, domains, [](const std::string& name) { return find_user(name).has_value(); });
    if (!policy.domains.empty()) {
        recipients.refused.insert(recipients.refused.end(), recipients.outside.begin(), recipients.outside.end());
    } else if (!recipients.outside.empty()) {
        // They get what Slurm alone would send them, which is the subject.
        send_mail({policy.from, recipients.outside, subject, ""});
    }
    if (!recipients.allowed.empty()) {
        send_mail({policy.from, recipients.allowed, subject, mail_body(subject, pool)});
    }
    if (!recipients.refused.empty()) {
        throw Error("no mail goes to {}: it is neither a local user nor a plain address in mail.domains ({})",
                    shortened(join(recipients.refused, ", ")), domains.empty() ? "none" : join(domains, ", "));
    }
}

int run(const Strings& arguments) {
    // The subject and the recipients are users' text, so nothing in them is read as an option.
    if (arguments.size() == 3 && arguments[0] == "-s") {
        mail_about_job(arguments[1], arguments[2]);
    } else {
        answer_help_or_refuse("burro-mail", arguments, usage);
    }
    return 0;
}

} // namespace
} // namespace burro

int main(int argc, char** argv) {
    return burro::guarded_main("burro-mail", [&] { return burro::run({argv + 1, argv + argc}); });
}
