set terminal svg size 860,340 font "sans-serif,12" background "white"
set output picture
set datafile separator "\t"
set style data histograms
set style fill solid noborder
set border 3
set tics nomirror
set xtics scale 0 rotate by 25 right
set grid ytics linecolor "#dddddd"
set yrange [0:105]
set format y "%g%%"
set bmargin 6
set key at screen 0.5,0.99 center top maxrows 1 reverse Left
set tmargin 4
set rmargin 2
rows(mode) = sprintf("< grep '^%s' '%s' | sed 's/\t-/\t0/g'", mode, results)
modes = "gang timeslice weighted"
colours = "#999999 #e69f00 #0072b2"

set multiplot layout 1,2
set title "The member's speed"
plot for [i=1:3] rows(word(modes, i)) every ::0::4 using 4:xtic(2) linecolor rgb word(colours, i) title word(modes, i)
unset key
set title "The machine's use"
plot for [i=1:3] rows(word(modes, i)) using 5:xtic(2) linecolor rgb word(colours, i)
unset multiplot
