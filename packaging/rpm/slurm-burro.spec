# Built by packaging/make-rpm, which defines burro_version and slurm_version.
Name:           slurm-burro
Version:        %{burro_version}
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Plugins and tools for a big shared workstation that runs Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake >= 3.20, make, gcc-c++ >= 11, pkgconfig
BuildRequires:  slurm = %{slurm_version}, slurm-devel = %{slurm_version}, munge-devel
BuildRequires:  cmake(fmt) >= 8, cmake(yaml-cpp), cmake(CLI11), cmake(nlohmann_json) >= 3.10, pkgconfig(zlib)
BuildRequires:  pkgconfig(cpp-httplib), pkgconfig(prometheus-cpp-core), pkgconfig(libsystemd), pkgconfig(libacl), pkgconfig(libcgroup)
# Slurm checks major, minor and micro version. With no release here, any packaging of that version fits.
Requires:       slurm = %{slurm_version}
Requires:       diffutils
Recommends:     pmix-devel

%description
A project's members go first, share cores with external jobs instead of waiting
for them, and take GPUs back when they need them. Researchers get sinter,
promseff and rseff, and a report at the end of each batch job.

Nothing changes until "burroctl apply". The plugins fit one release of Slurm.

%prep
%setup -q

%build
cmake -S . -B build -DCMAKE_INSTALL_PREFIX=%{_prefix} -DBUILD_TESTING=OFF
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
# The plugins' folder is Slurm's, and differs between its packagings.
grep '_burro\.so$' build/install_manifest.txt >plugins.list

# After the whole transaction, so that a Slurm that is upgraded with us is in place.
%posttrans
%{_prefix}/libexec/burro/package-hook installed

%preun
if [ "$1" -eq 0 ]; then %{_prefix}/libexec/burro/package-hook removing; fi

%postun
if [ "$1" -eq 0 ]; then
    systemctl daemon-reload 2>/dev/null || true
    if [ -e /etc/slurm/burro.conf ]; then systemctl try-restart slurmctld || true; fi
fi

%files -f plugins.list
%license LICENSE
%{_bindir}/*
%{_prefix}/sbin/burrod
%{_prefix}/libexec/burro/
%{_prefix}/lib/systemd/system/burro*.service
%{_prefix}/lib/systemd/system/slurm*.service.d/
%{_datadir}/burro/
%{_datadir}/bash-completion/completions/*
%{_datadir}/doc/slurm-burro/
%{_mandir}/man*/*
