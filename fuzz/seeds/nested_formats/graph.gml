Creator "x"
graph [ directed 1
node [ id 1 label "A&amp;B" graphics [ x 1.5 y 2 ] ] node [ id 2 name "b" age 3 ]
# x
edge [ source 1 target +2 value 2 weight 5 ] ]
