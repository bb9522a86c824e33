#pragma once

#include "burro/base/text.hpp"

#include <slurm/slurm.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace burro::slurm {

/// The items of a Slurm list, which may be null. They stay the list's.
template <typename Item>
std::vector<Item*> items_of(xlist* list) {
    std::vector<Item*> items;
    if (list != nullptr) {
        auto* iterator = slurm_list_iterator_create(list);
        while (void* item = slurm_list_next(iterator)) {
            items.push_back(static_cast<Item*>(item));
        }
        slurm_list_iterator_destroy(iterator);
    }
    return items;
}

/// Owns a Slurm list. Slurm's own headers take the name List before 24.11.
template <typename Item>
class OwnedList {
public:
    /// Takes over a list that Slurm made, or null.
    explicit OwnedList(xlist* list) : m_list(list) {}

    /// A new list that only points at its items, unless it is given a function to free them.
    static OwnedList create(void (*destroy_item)(void*) = nullptr) {
        return OwnedList(slurm_list_create(destroy_item));
    }

    void append(Item* item) { slurm_list_append(get(), item); }
    [[nodiscard]] std::vector<Item*> items() const& { return items_of<Item>(get()); }
    void items() && = delete;
    [[nodiscard]] xlist* get() const { return m_list.get(); }
    explicit operator bool() const { return m_list != nullptr; }

private:
    struct Destroy {
        void operator()(xlist* list) const { slurm_list_destroy(list); }
    };
    std::unique_ptr<xlist, Destroy> m_list;
};

/// Copies of the strings, as the lists in a query's conditions hold them.
inline OwnedList<char> string_list(const Strings& strings) {
    auto list = OwnedList<char>::create(std::free);
    for (const auto& text : strings) {
        list.append(strdup(text.c_str()));
    }
    return list;
}

} // namespace burro::slurm
