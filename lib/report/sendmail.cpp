#include "burro/report/sendmail.hpp"

#include "burro/host/process.hpp"

namespace burro {

void send_mail(const Mail& mail) {
    Strings command{"sendmail", "-i"};
    if (!mail.from.empty()) {
        command.insert(command.end(), {"-f", mail.from});
    }
    command.emplace_back("--");
    command.insert(command.end(), mail.to.begin(), mail.to.end());
    output_of(command, {.input = compose(mail), .timeout = Seconds{20}});
}

} // namespace burro
